sprio's usual columns need only a little of each job's record. They show the same as when it fetches the whole record.

Config: PriorityWeightJobSize=1000

  $ blocker=$(sbatch --parsable -N2 --exclusive --wrap 'sleep 600'); wait_job $blocker RUNNING
  $ job=$(sbatch --parsable --nice=20 --wrap true); sbatch -Q --array=1-3 -p main,debug --exclusive -N5 --wrap true
  $ sbatch -Q --hold --wrap true; scontrol update JobId=$job SiteFactor=20
  $ sprio -h -o '%i %S' | head -1; sprio -h -o '%i %S %N %u' | head -1
  2 20
  2 20 20 root
  $ diff <(sprio -o '%i %r %Y %S %J') <(sprio -o '%i %r %Y %S %J %u' | cut -d ' ' -f 1-5)
  $ scancel -u root
