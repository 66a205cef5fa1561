The options of srun, salloc and sbcast that shape how a step starts and ends.

Hooks run around the step, and around each task.

  $ hook() { printf '#!/bin/sh\n%s\n' "$2" >$1; chmod +x $1; }
  $ hook before 'echo "before $*"'; hook after 'echo "after $*"'
  $ hook enter 'echo "export WHO=task $SLURM_PROCID of pid $SLURM_TASK_PID"; echo unset GONE; echo print hello'
  $ hook leave 'touch left.$SLURM_PROCID'
  $ srun -Q --prolog=./before --epilog=./after echo during
  before echo during
  during
  after echo during
  $ GONE=here srun -Q --task-prolog=./enter --task-epilog=./leave sh -c 'echo "$WHO ${GONE-gone}" | sed "s/$$/own/"'
  hello
  task 0 of pid own gone
  $ ls left.*
  left.0
  $ srun -Q --task-prolog=/bin/false echo ran
  slurmstepd: error: c?: task 0: TaskProlog failed: /bin/false: ended with status 1 (glob)
  srun: error: c?: task 0: Exited with exit code 1 (glob)
  [1]

--wait ends the tasks that outlive the first.

  $ timeout 60 srun -w c1 -n2 --wait=1 sh -c '[ $SLURM_PROCID = 0 ] || exec sleep 300'
  srun: First task exited 1s ago
  srun: StepId=*.0 task 1: running (glob)
  srun: StepId=*.0 task 0: exited (glob)
  srun: Terminating StepId=*.0 (glob)
  srun: error: c1: task 1: Terminated
  [143]

The failure that ends a step is named before those that it causes.

  $ srun -N2 -K sh -c '[ $SLURM_PROCID = 0 ] && exec sleep 300; exit 3'
  srun: error: c2: task 1: Exited with exit code 3
  srun: Terminating StepId=*.0 (glob)
  srun: error: c1: task 0: Terminated
  [143]

A task of a cancelled job has its time to tidy up, and its last words arrive, though srun is signalled too.

  $ hook tidy 'trap "sleep 1; echo tidied; exit" TERM; touch up; sleep 300 & wait'
  $ id=$(sbatch --parsable -o tidy.out --wrap 'trap : TERM; srun ./tidy'); wait_for test -e up
  $ scancel $id; wait_job $id; grep -oE 'tidied|STEP [0-9.]* ON' tidy.out
  STEP *.0 ON (glob)
  tidied

Under nohup a hang-up changes nothing.

  $ rm up; nohup srun -Q sh -c 'touch up; wait_for test -e go; echo survived' >nohup.out 2>&1 & srun=$!
  $ wait_for test -e up; kill -HUP $srun; touch go; wait $srun; cat nohup.out
  survived

A job that its user breaks off is cancelled, not failed.

  $ rm up; srun -Q -J broken sh -c 'touch up; exec sleep 300' 2>/dev/null & srun=$!
  $ wait_for test -e up; kill $srun; wait $srun
  [143]
  $ sacct -nXP --name broken -o State
  CANCELLED by 0

Tasks learn an address at which all of them can reach srun's machine.

  $ srun -Q printenv SLURM_LAUNCH_NODE_IPADDR
  10.77.0.1
  $ sbatch -Q -W -N2 -o addresses --wrap 'srun printenv SLURM_LAUNCH_NODE_IPADDR'; cat addresses
  10.77.0.2
  10.77.0.2

Tasks are bound to the CPUs that they are given.

  $ cpu=$(sed -n 's/^Cpus_allowed_list:\t\([0-9]*\).*/\1/p' /proc/self/status)
  $ srun -Q --cpu-bind=map_cpu:$cpu grep Cpus_allowed_list /proc/self/status | grep -c "[[:space:]]$cpu$"
  1
  $ srun --cpu-bind=sideways true
  srun: error: unrecognized --cpu-bind argument "sideways"
  [1]

In a job, what is typed overrides the job's variables, and the others follow.

  $ cat >shapes <<'END'
  > for shape in -n1 --ntasks-per-node=1 -N1 '-N2 -n2' '-n3 -c1' '-w c2 -n2' '-m arbitrary -w c2,c1,c2'; do
  >   echo "$shape: $(srun $shape hostname | sort | xargs)"
  > done
  > END
  $ salloc -Q -N2 --ntasks-per-node=2 -c2 sh shapes
  -n1: c1
  --ntasks-per-node=1: c1 c2
  -N1: c1 c1
  -N2 -n2: c1 c2
  -n3 -c1: c1 c1 c2
  -w c2 -n2: c2 c2
  -m arbitrary -w c2,c1,c2: c1 c2 c2

A step in another job takes nothing from the one that it is started in.

  $ other=$(sbatch --parsable -w c2 --wrap 'sleep 300'); wait_job $other RUNNING
  $ salloc -Q -w c1 -n4 --mem=8G srun --jobid=$other sh -c 'echo $SLURM_JOB_NODELIST $SLURM_NTASKS'
  c2 1

sbcast reaches each node once, and its name may tell them apart.

  $ echo news >note; salloc -Q -N2 -n4 sbcast note note.%N; grep . note.*
  note.c1:news
  note.c2:news

srun can copy its program to the nodes and run the copies.

  $ hook self 'echo "${0##*/}" | sed "s/_[0-9]*\./_JOB./"'; mkdir copies
  $ srun -Q -N2 --bcast=copies/ ./self | sort
  slurm_bcast_JOB.0_c1
  slurm_bcast_JOB.0_c2
  $ srun -Q --bcast=copies/say echo copied; cmp copies/say /usr/bin/echo
  copied

salloc can signal its command when the job is taken away.

  $ salloc -J doomed -K sh -c 'scancel $SLURM_JOB_ID; exec sleep 300'
  salloc: Granted job allocation * (glob)
  salloc: Job allocation * has been revoked. (glob)
  [143]

A script can tell srun's own failures from its program's.

  $ SLURM_EXIT_ERROR=77 srun -p nowhere true 2>/dev/null
  [77]
  $ SLURM_EXIT_IMMEDIATE=78 srun -I -w c2 --exclusive true 2>/dev/null
  [78]
  $ srun --test-only true
  srun: Job * to start at * using 1 processors on nodes c? in partition main (glob)
