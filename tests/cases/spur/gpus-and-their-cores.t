Jobs, steps and tasks get the GPUs and the cores that are next to each other.
Cluster: none

The first two GPUs are on the second socket.

  $ sed -i /^NodeName=g1/d /etc/slurm/gres.conf
  $ cat >>/etc/slurm/gres.conf <<'END'
  > NodeName=g1 Name=gpu Type=a100 File=/dev/nvidia[0-1] Cores=8-15
  > NodeName=g1 Name=gpu Type=a100 File=/dev/nvidia[2-3] Cores=0-7
  > END
  $ bed start head; bed start g1; wait_output idle sinfo -h -p gpu -n g1 -o %t
  idle
  $ run() { srun -Q -p gpu -w g1 "$@"; }
  $ run -c4 --gres=gpu:2 sh -c 'scontrol -d show job $SLURM_JOB_ID' | grep -o 'CPU_IDs=[^ ]*\|IDX:[^)]*'
  CPU_IDs=8-11
  IDX:0-1

The first tasks have the first cores.

  $ run -n4 -c2 --gres=gpu:4 --gpu-bind=closest -l printenv CUDA_VISIBLE_DEVICES | sort
  0: 2,3
  1: 2,3
  2: 0,1
  3: 0,1
  $ run -n4 -c2 --gpus-per-task=1 -l printenv CUDA_VISIBLE_DEVICES | sort
  0: 2
  1: 3
  2: 0
  3: 1

A step with part of the job's GPUs takes the cores next to those.

  $ sbatch -Q -W -p gpu -w g1 -c16 --gres=gpu:4 -o out --wrap 'srun -n1 -c2 --gres=gpu:2 --gpu-bind=closest printenv CUDA_VISIBLE_DEVICES'
  $ cat out
  0,1

With enforce-binding a job waits for cores on the socket of its GPU. Here that socket's are taken, and the other's GPUs.

  $ hold() { sbatch --parsable -p gpu -w g1 -o /dev/null "$@" --wrap 'sleep 600'; }
  $ cores=$(hold -c8 --gres=gpu:1); gpus=$(hold -c2 --gres=gpu:2)
  $ bound=$(hold --gres=gpu:1 --gres-flags=enforce-binding)
  $ wait_output PENDING/Resources squeue -h -j $bound -o %T/%r
  PENDING/Resources
  $ spur why $bound | grep -o 'free CPUs on the sockets'
  free CPUs on the sockets
  $ scancel $gpus; wait_output RUNNING squeue -h -j $bound -o %T
  RUNNING
  $ scontrol -d show job $bound | grep -o 'CPU_IDs=[^ ]*\|IDX:[^)]*\|GresEnforceBind=.*'
  CPU_IDs=0
  IDX:2
  GresEnforceBind=Yes
  $ run -c9 --gres=gpu:1 --gres-flags=enforce-binding true 2>&1 | grep -o 'the sockets of so many GPUs have too few CPUs'
  the sockets of so many GPUs have too few CPUs
  $ sbatch --gres-flags=sideways --wrap true 2>&1 | grep -o "'sideways' is not.*"
  'sideways' is not enforce-binding or disable-binding
