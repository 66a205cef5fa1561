sstat adds up the nodes of a step, sacct keeps what they used, and sreport counts jobs that are still running.

Config: AccountingStoreFlags=job_env
Config: MinJobAge=1

  $ bed as user1 env FLAVOUR=plum sbatch -A vision -p gpu -N2 --gres=gpu:2 --wrap 'srun sh -c "touch up\$SLURM_PROCID; wait_for test -e go"'
  Submitted batch job 1
  $ wait_for test -e up0 -a -e up1
  $ bed as user1 sstat -nP -o JobID,NTasks,Nodelist,MaxRSS,Pids 1
  1\.0\|2\|g\[1-2\]\|[\d.]+[KM]\|\d+,\d+ (re)
  $ bed as user2 sstat -n -j 1
  sstat: error: Access/permission denied
  [1]
  $ sstat -nP -o JobID -j 1.7,99,1.batch
  sstat: error: StepId=1.7 not found running.
  sstat: error: couldn't get steps for job 99
  1.batch

GPUs are counted by type, though AccountingStorageTRES names none.

  $ used() { sreport -nP -t seconds "$@" start=now-1hour; }
  $ wait_output '[1-9]' sacct -nXP -j 1 -o ElapsedRaw >/dev/null
  $ used -T gres/gpu:a100 user top format=Login,Account,TresName,Used
  user1\|vision\|gres/gpu:a100\|[1-9]\d* (re)
  $ used -T gres/gpu,gres/gpu:a100,gres/gpu:mi300x cluster utilization format=TresCount,Allocated |
  >   awk -F'|' 'NR == 1 {all = $2} {print $1, $2 / all}'
  11 1
  4 0.5
  4 0.5
  $ used -T gres/gpu job SizesByAccount grouping=2,8 FlatView PrintJobCount
  bed|vision|0|1|0|100.00%
  $ sreport cluster AccountUtilizationByUser start=2020-01-01 end=2020-01-02
  --------------------------------------------------------------------------------
  Cluster/Account/User Utilization 2020-01-01T00:00:00 - 2020-01-01T23:59:59 (86400 secs)
  Usage reported in CPU Minutes
  --------------------------------------------------------------------------------
    Cluster         Account     Login     Proper Name     Used   Energy 
  --------- --------------- --------- --------------- -------- -------- 
  $ printf '%s\n' parsable2 'time percent' 'cluster util start=now-1hour format=Cluster,Reported' | sreport -n
  bed|100.00%
  $ sreport cluster colour 2>&1 | head -1
  Not valid report colour

The script and the environment outlast the job's time in the queue, for its owner.

  $ touch go; wait_for sh -c '! scontrol show job 1' >/dev/null 2>&1
  $ sacct -nP -j 1.0 -o State,AveRSS,MaxVMSize,MinCPUNode,MaxDiskRead
  COMPLETED\|[\d.]+[KM]\|[\d.]+[KMG]\|g[12]\|[\d.]+M (re)
  $ sacct -nXP -j 1 -o QOS,QOSRAW
  normal|1
  $ bed as user1 sacct -j 1 --env-vars | grep FLAVOUR=; bed as user1 sacct -B -j 1 | grep -c ^srun
  FLAVOUR=plum
  1
  $ bed as user2 sacct -j 1 --env-vars
  sacct: error: Access/permission denied
  [1]

--whole-hetjob says whether one component stands for all.

  $ sbatch -H -n1 : -n1 --wrap true
  Submitted batch job 2
  $ for words in '-j 2' '-j 3' '-j 3 --whole-hetjob' '-j 2 --whole-hetjob=no'; do sacct -nP -o JobID $words | xargs; done
  2+0 2+1
  2+1
  2+0 2+1
  2+0
