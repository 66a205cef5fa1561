An update takes a request for CPUs back with 0.

  $ job=$(sbatch --parsable -H -c2 --mincpus=4 --wrap true)
  $ scontrol update JobId=$job CPUsPerTask=0 MinCPUsNode=0
  $ scontrol show job $job | grep -oE 'CPUs/Task=[0-9]+|MinCPUsNode=[0-9]+'
  CPUs/Task=1
  MinCPUsNode=1
