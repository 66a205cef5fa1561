What was typed after --export= is shown only to its owner and to operators.

  $ job=$(bed as user1 sbatch --parsable --export=ALL,TOKEN=sesame --wrap 'srun --export ALL,KEY=sesame true; sleep 300')
  $ wait_output "$job.0" sacct -nP -j $job -o JobID >/dev/null
  $ seen() {
  >   for command in 'sacct -a -o SubmitLine%200' 'sacct -a --json' 'squeue --json' 'scontrol -d show job' "spur why --json $job"; do
  >     bed as $1 $command
  >   done | grep -c sesame
  > }
  $ seen user2
  0
  [1]
  $ bed as user2 sacct -nP -j $job.0 -o SubmitLine
  srun --export ALL,KEY=...* (glob)
  $ [ $(seen user1) -gt 0 ] && sacct -XnP -j $job -o SubmitLine | grep -o 'TOKEN=\w*'
  TOKEN=sesame
