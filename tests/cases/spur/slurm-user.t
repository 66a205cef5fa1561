The controller gives up root for SlurmUser, and commands and agents on every kind of machine still trust it.

Cluster: shards-implied

  $ ps -o ruser=,euser=,suser=,rgroup= -p $(bed pid head) | xargs
  slurm slurm slurm slurm
  $ bed as user1 sbatch -Q -H -J here --wrap true

On a node, a command goes through the agent. With the agent gone it dials the controller itself, with MUNGE.

  $ bed on compute-1 bed as user2 sbatch -Q -H -J relayed --wrap true
  $ bed kill compute-1
  $ bed on compute-1 bed as user2 sbatch -Q -H -J dialled --wrap true
  $ squeue -h -o '%j %u' -S i
  here user1
  relayed user2
  dialled user2

An ordinary user's agent is not taken for the node.

  $ bed on compute-1 bed as user1 sh -c 'sed "s|^SlurmdSpoolDir=.*||" $SLURM_CONF >own.conf; exec spurd -D -f own.conf' &>agent.log &
  $ wait_for grep -q 'uid 5001 may not run an agent' agent.log
