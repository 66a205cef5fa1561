PostgreSQL fails over to a replica that lacks the last commits. The controller makes them again, and nothing runs twice.
Cluster: none

  $ rivals set-up head; bed start head; bed start c1; wait_for srun -Q -w c1 true
  $ sbatch -Q -H -w c1 -J early --wrap 'echo ran >>runs'; data=/run/bed/home/user2/database
  $ rivals database stop; cp -a $data $data.replica; rivals database start
  $ wait_for scontrol release JobName=early; wait_job 2 COMPLETED; sbatch -Q -H -w c1 -J late --wrap 'echo late >>runs'
  $ rivals database stop; rm -r $data; mv $data.replica $data; rivals database start
  $ wait_for grep -q 'has lost commits' /var/log/bed/head; wait_for squeue
  $ bed kill head; bed start head; wait_output late squeue -h -o '%j %T'
  late PENDING
  $ scontrol release 3; wait_job 3 COMPLETED; cat runs
  ran
  late
