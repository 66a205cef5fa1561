However jobs end, their nodes are left with none of their files, cgroups or processes.

  $ id=$(cat /var/spool/slurmd/c1/spurd-c1/id)
  $ tidy() { [ -z "$(ls /var/spool/slurmd/c1/spurd-c1/runs; find /sys/fs/cgroup -name "spur-$id-*" 2>/dev/null)" ]; }

  $ sbatch -Q -W -w c1 --array=1-20 -o /dev/null --wrap 'srun true; sleep 600 &'
  $ srun -Q -w c1 true; salloc -Q -w c1 true
  $ sbatch -Q -W -w c1 -i absent --wrap true
  [1]
  $ wait_for bed ready; for try in {1..300}; do tidy && break; sleep 0.1; done; tidy

A job whose supervisor dies is killed, even while the agent is away, and starts again.

  $ cat >job.sh <<'END'
  > #!/bin/bash
  > [ -z "$SLURM_RESTART_COUNT" ] || exec flock -n lock echo 'the first copy is gone'
  > exec 9>lock; flock 9; setsid -f sleep 600
  > echo $PPID >supervisor; sleep 600
  > END
  $ job=$(sbatch --parsable -w c1 -o again.out job.sh); wait_for test -s supervisor
  $ bed kill c1; kill -KILL $(cat supervisor); bed start c1
  $ wait_job $job COMPLETED; cat again.out
  the first copy is gone
  $ wait_for bed ready; for try in {1..300}; do tidy && break; sleep 0.1; done; tidy

Idle supervisors go with their agent.

  $ for node in $(cat /run/bed/nodes); do bed kill $node TERM; done
  $ wait_for sh -c '! ls -l /proc/*/exe 2>/dev/null | grep -q spur-supervisor'
  $ find /var/spool/slurmd -type s
