A controller whose disk is full says so, keeps what it has, and serves again by itself once there is room.

  $ bed kill head TERM; state=/var/spool/slurmctld
  $ cp -a $state saved && mount -t tmpfs -o size=32m state $state && cp -a saved/. $state
  $ bed start head; pid=$(bed pid head)
  $ job=$(sbatch --parsable -J running --wrap 'touch up; wait_for test -e go; exit 4'); wait_for test -e up

  $ cat /dev/zero >$state/filler 2>/dev/null
  [1]
  $ { echo '#!/bin/sh'; head -c 3000000 /dev/urandom | base64; } >big.sh
  $ sbatch -H -J refused big.sh 2>error; echo "status $?"; grep -c 'disk is full' error
  status 1
  1

The running job ends in the meantime.

  $ touch go; rm $state/filler
  $ wait_output FAILED sacct -nXP -S now-1hour -o JobName,State,ExitCode
  running|FAILED|4:0
  $ squeue -h; srun -Q echo served; test -e /proc/$pid/exe
  served
