The way back from a backup, by the very lines of docs/admin/history.md, while jobs are running.

  $ hold() { sbatch --parsable -J $1 "${@:2}" --wrap "echo started >>$1.log; until [ -e go ]; do sleep 0.2; done; echo ended >>$1.log"; }
  $ hold before -w c1; sbatch --parsable -H -J held --wrap 'echo kept >held.log'; wait_for test -e before.log
  1
  2
  $ spur backup copy.db
  $ hold since -w c2; wait_for test -e since.log
  3

  $ systemctl() { if [ $1 = stop ]; then bed kill head TERM; else bed start head; fi; }; STATE=/var/spool/slurmctld
  $ sed -n '/^systemctl stop spurctld$/,/^systemctl start spurctld$/p' $EXAMPLES/../docs/admin/history.md >steps
  $ sed -i 's|/backup/[^ ]*|copy.db|' steps; . ./steps

The job that the copy knows runs on. The node with a job that it does not know is drained, and that job is left alone.

  $ wait_output drain sinfo -h -n c2 -p main -o %t
  drain
  $ sinfo -h -n c2 -p main -o %E
  runs job 3, which the controller's state does not know; resuming the node ends it
  $ squeue -h -S i -o '%i %j %T'
  1 before RUNNING
  2 held PENDING
  $ pgrep -cf 'c2/.*slurm_script'
  1

Its id is given out again, and the new job is not taken for the old one.

  $ sbatch --parsable -W -w c1 --wrap 'echo new >new.log'; cat new.log; pgrep -cf 'c2/.*slurm_script'
  3
  new
  1

Resuming the node ends the stranger, and all else goes on as if nothing had happened.

  $ scontrol update NodeName=c2 State=RESUME; wait_for sh -c '! pgrep -f "c2/.*slurm_[s]cript"'
  $ touch go; scontrol release 2; wait_job 1,2; tail before.log held.log since.log
  ==> before.log <==
  started
  ended
  
  ==> held.log <==
  kept
  
  ==> since.log <==
  started
  $ sacct -nXP -o JobID,JobName,State; srun -Q -w c2 hostname
  1|before|COMPLETED
  2|held|COMPLETED
  3|wrap|COMPLETED
  c2
