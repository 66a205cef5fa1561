A listing of more nodes than fit in one reply is whole, and one that names a node has only that.
Cluster: none

  $ printf '%s\n' 'NodeName=n[1-4500] CPUs=2' 'PartitionName=wide Nodes=n[1-4500]' 'PartitionName=edge Nodes=n[1990-2010]' >>$SLURM_CONF
  $ bed start head; wait_for scontrol ping
  $ sinfo -h -p wide,edge -o '%P %D %N'
  wide 4500 n[1-4500]
  edge 21 n[1990-2010]
  $ sinfo -h -N -p wide,edge -n n2005,n4400 -o '%N %P'
  n2005 wide
  n2005 edge
  n4400 wide
  $ scontrol -o show node | wc -l; scontrol show partition wide | grep -o 'TotalCPUs=\S*'
  4505
  TotalCPUs=9000
