Users' scripts run although the spool lies where they cannot reach it, and stay private.

Cluster: none

  $ mount -t tmpfs -o mode=1777 tmp /var/tmp; chmod 700 /var/spool/slurmd
  $ bed start head; bed start c1; wait_for srun -w c1 true
  $ job=$(bed as user1 sbatch --parsable -w c1 -o ran.out --wrap 'echo $0; wait_for test -e go'); wait_for test -s ran.out
  $ bed as user2 cat "$(cat ran.out)"
  cat: */2.0.slurm_script: Permission denied (glob)
  [1]

The next agent knows where they are.

  $ bed kill c1; bed start c1; touch go; wait_job $job COMPLETED
  $ wait_for test ! -e "$(cat ran.out)"
  $ wait_for test ! -e /var/spool/slurmd/c1/spurd-c1/runs/2.0; bed kill c1 TERM; ls /var/tmp

The checkout may be under that mount.

  $ umount -l /var/tmp
