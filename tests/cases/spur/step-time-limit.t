A step has a time limit of its own, and the job goes on after it.

  $ sbatch -Q -W -o job.out --wrap 'srun -t1 sleep 300; echo "status $?"'
  $ grep -oE 'STEP 1.0 ON|DUE TO TIME LIMIT|status .*' job.out
  STEP 1.0 ON
  DUE TO TIME LIMIT
  status 143
  $ sacct -nP -j 1 -o JobID,State
  1|COMPLETED
  1.batch|COMPLETED
  1.0|TIMEOUT
