A node has the GPUs that exist, wherever its gres.conf is.
Cluster: none

Only g1 has a gres.conf, and it lists a device that is not there.

  $ sed -i -e /config_overrides/d -e 's/^NodeName=g1.*/NodeName=g1 Gres=gpu:3,shard:6/' /etc/slurm/slurm.conf
  $ rm /etc/slurm/gres.conf /dev/nvidia1; mkdir own; cp /etc/slurm/slurm.conf own
  $ echo 'Name=gpu File=/dev/nvidia[0-2]' >own/gres.conf
  $ bed start head; SLURM_CONF=$PWD/own/slurm.conf bed start g1
  $ wait_output idle sinfo -h -p gpu -n g1 -o '%t %G'
  idle gpu:2,shard:4
  $ srun -Q -p gpu -w g1 --mem=10 --gres=gpu:2 printenv SLURM_GPUS_ON_NODE
  2
  $ grep -o '3 GPUs are declared, but 2' /var/log/bed/head | uniq
  3 GPUs are declared, but 2
