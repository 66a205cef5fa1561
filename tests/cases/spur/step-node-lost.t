srun gives up on a node when the controller does, and says which tasks it has lost.

Config: SlurmdTimeout=5

  $ timeout 100 srun -N2 sh -c 'touch up.$SLURM_PROCID; exec sleep 300' 2>errors & srun=$!
  $ wait_for test -e up.0 -a -e up.1; bed cut c2; wait $srun
  [143]
  $ grep -oE 'DUE TO NODE FAILURE|c[12]: task [01]: [A-Za-z]*' errors
  DUE TO NODE FAILURE
  c1: task 0: Terminated
  c2: task 1: Lost

The same when the tasks' supervisor dies.

  $ timeout 100 srun -w c1 sh -c 'echo $PPID >supervisor; exec sleep 300' & srun=$!
  $ wait_for test -s supervisor; kill -KILL $(cat supervisor); wait $srun
  srun: error: c1: task 0: Lost, with any output not yet shown
  [137]
