A job that requeues itself sees the command succeed, though all of the job is told to end at that very moment.

  $ cat >job.sh <<'END'
  > #!/bin/bash
  > trap : TERM
  > [ "${SLURM_RESTART_COUNT:-0}" = 5 ] || { scontrol requeue $SLURM_JOB_ID; echo $? >>statuses; }
  > END
  $ sbatch -Q -W job.sh; uniq -c statuses
        5 0
