A job is frozen when its node can no longer vouch for it, also if the agent is dead, and thawed if it was not replaced.
Config: SlurmdTimeout=6

  $ cat >job.sh <<'END'
  > #!/bin/bash
  > until [ -e go ]; do echo ${SLURM_RESTART_COUNT:-0} >>$1; sleep 0.1; done
  > END
  $ is_still() { local before=$(wc -l <$1); sleep 1; [ $before = $(wc -l <$1) ]; }
  $ first=$(sbatch --parsable job.sh one); wait_for test -s one; node=$(squeue -h -j $first -o %N)
  $ bed kill $node; wait_for grep -q 1 one; wait_for awk '/1/ { n++ } END { exit n < 10 }' one; uniq one
  0
  1
  $ bed start $node; wait_for srun -Q -w $node true; scancel $first; wait_job $first; uniq one
  0
  1

A controller that hears one node of five requeues nothing, and says why. The job's node hears nobody, so it freezes.

  $ second=$(sbatch --parsable -w c1 job.sh two); wait_for test -s two
  $ for name in c1 g1 g2 s1; do bed cut $name; done
  $ wait_output 'too few' sinfo -h -p main -n c1 -o %E
  Not responding; its jobs may still be running and are not requeued, since the controller hears too few of * witness nodes (glob)
  $ is_still two; squeue -h -j $second -o %T
  RUNNING
  $ bed heal c1; until ! is_still two; do :; done; touch go; wait_job $second COMPLETED; uniq two
  0
