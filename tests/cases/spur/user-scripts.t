Twenty job scripts and habits, as different users would write them. The output is Slurm 22.05's, except where noted.

  $ run() { local id; cat >job.sh; id=$(bed as user1 sbatch --parsable -o out "$@" job.sh) && wait_job $id && cat out; rm -f out; }

1. Hybrid MPI and OpenMP, with a machine file made the old way.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH --nodes=2 --ntasks-per-node=2 --cpus-per-task=4 --time=0-00:10 --mem=0
  > export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
  > srun -c $SLURM_CPUS_PER_TASK hostname -s | sort | uniq -c | awk '{print $2 " slots=" $1}'
  > echo $OMP_NUM_THREADS $SLURM_NTASKS $SLURM_JOB_CPUS_PER_NODE $SLURM_TASKS_PER_NODE
  > END
  c1 slots=2
  c2 slots=2
  4 4 8(x2) 2(x2)

2. Whole nodes for mpirun, which takes its slots from the environment.

  $ run <<'END'
  > #!/bin/sh
  > #SBATCH -N 2
  > #SBATCH --exclusive
  > echo $SLURM_TASKS_PER_NODE $SLURM_CPUS_ON_NODE ${SLURM_NTASKS-unset}; srun hostname | sort
  > END
  8(x2) 8 unset
  c1
  c2

3. A task farm with more steps than CPUs.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH -n 4 --mem-per-cpu=100
  > for i in $(seq 9); do srun -Q --exclusive -N1 -n1 sh -c "echo item $i" & done 2>/dev/null | sort; wait
  > END
  item 1
  item 2
  item 3
  item 4
  item 5
  item 6
  item 7
  item 8
  item 9

4. The same through xargs, over two nodes.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH -N2 --ntasks-per-node=2
  > seq 6 | xargs -P $SLURM_NTASKS -I{} srun -Q --exact -N1 -n1 --input=none echo {} 2>/dev/null | sort | xargs
  > END
  1 2 3 4 5 6

5. A Ray cluster: a head on the first node, and a worker on each other one.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH -p debug --nodelist=c1,c2,s1 --nodes=3 --tasks-per-node=1 --cpus-per-task=2
  > nodes=($(scontrol show hostnames "$SLURM_JOB_NODELIST"))
  > srun --nodes=1 --ntasks=1 -w ${nodes[0]} sh -c 'echo head on $(hostname); touch up; wait_for test -e stop' &
  > wait_for test -e up
  > for node in ${nodes[@]:1}; do srun --nodes=1 --ntasks=1 -w $node sh -c 'echo worker on $(hostname)'; done
  > touch stop; wait
  > END
  head on c1
  worker on c2
  worker on s1

6. A sweep that reads its parameters from a file.

  $ printf 'a\nb\nc\nd\ne\n' >parameters
  $ bed as user1 sbatch -W -Q -a 1-5:2%1 -o sweep.%a --wrap 'sed -n ${SLURM_ARRAY_TASK_ID}p parameters; echo $SLURM_ARRAY_TASK_COUNT'; cat sweep.* | xargs
  a 3 c 3 e 3

7. A pipeline with a clean-up that runs whatever happens.

  $ a=$(sbatch --parsable -J align --wrap 'exit 2'); b=$(sbatch --parsable -J call -d afterok:$a --kill-on-invalid-dep=yes --wrap true)
  $ c=$(sbatch --parsable -J tidy -d afterany:$a:$b --wrap true); wait_job $c
  $ wait_output 'tidy.COMPLETED' sacct -XnP -j $a,$b,$c -o JobName,State,ExitCode
  align|FAILED|2:0
  call|CANCELLED|0:0
  tidy|COMPLETED|0:0

8. A job that submits its own successor.

  $ cat >again.sh <<'END'
  > #!/bin/bash
  > #SBATCH -J again -o /dev/null -d singleton
  > echo $1 >>rounds; [ $1 = 3 ] || sbatch -Q again.sh $(($1 + 1))
  > END
  $ sbatch -Q again.sh 1; wait_for grep -q 3 rounds; xargs <rounds
  1 2 3

9. One process for each GPU, on two nodes.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH --partition=gpu --nodes=2 --gres=gpu:2 --ntasks-per-node=2 --cpus-per-task=4 --mem=16G
  > srun bash -c 'echo $SLURM_PROCID $SLURM_LOCALID $SLURM_NODEID $SLURM_GPUS_ON_NODE $SLURM_NTASKS_PER_NODE $SLURM_STEP_NODELIST' | sort
  > END
  0 0 0 2 2 g[1-2]
  1 1 0 2 2 g[1-2]
  2 0 1 2 2 g[1-2]
  3 1 1 2 2 g[1-2]

10. Experiments side by side, a GPU each.

  $ run <<'END'
  > #!/bin/bash
  > #SBATCH -p gpu -w g1 -n 3 --gpus-per-task=1 --mem-per-cpu=1G
  > for i in 1 2 3; do srun --exact -n1 sh -c 'echo $CUDA_VISIBLE_DEVICES >gpu.$0; wait_for test -e gpu.1 -a -e gpu.2 -a -e gpu.3' $i & done
  > wait; sort -u gpu.? | wc -l
  > END
  3

11. A script that asks how long it has left, and where it came from.

  $ run -t 1:30:00 <<'END'
  > #!/bin/bash
  > squeue -h -j $SLURM_JOB_ID -o '%l %D %C %m'; scontrol show job $SLURM_JOB_ID | awk -F= '/Command=/ {print $2}'
  > END
  1:30:00 1 1 500M
  /run/bed/home/work/job.sh

12. A job in Python.

  $ run <<'END'
  > #!/usr/bin/python3
  > #SBATCH --job-name=analysis
  > #SBATCH -c 3
  > import os
  > print(os.environ["SLURM_JOB_NAME"], os.environ["SLURM_CPUS_PER_TASK"], os.getcwd())
  > END
  analysis 3 /run/bed/home/work

13. A script from a PBS site.

  $ run <<'END'
  > #!/bin/bash
  > #PBS -N legacy
  > #PBS -l nodes=1:ppn=2,walltime=00:20:00
  > #PBS -j oe
  > echo $SLURM_JOB_NAME $SLURM_CPUS_ON_NODE; squeue -h -j $SLURM_JOB_ID -o %l
  > END
  legacy 2
  20:00

14. A clean environment, opened again for the steps.

  $ export SECRET=1; run <<'END'
  > #!/bin/bash
  > #SBATCH --export=NONE
  > unset SLURM_EXPORT_ENV; export MINE=2; /run/bed/prefix/bin/srun /bin/sh -c 'echo ${SECRET-unset} $MINE'
  > END
  unset 2

15. A script that stops at the first step that fails.

  $ run <<'END' | grep -v srun:
  > #!/bin/bash
  > #SBATCH -n 2
  > set -euo pipefail; trap 'echo left with $?' EXIT
  > srun -n1 echo first; srun sh -c 'exit $((SLURM_PROCID * 3))'; echo second
  > END
  first
  left with 3

16. Looking into a running job from the login node. Slurm 22.05 leaves SLURM_JOB_NUM_NODES unset there.

  $ id=$(sbatch --parsable -N2 -n4 --wrap 'sleep 300'); wait_job $id RUNNING
  $ srun --jobid=$id --overlap hostname | sort | xargs
  c1 c2
  $ srun --jobid=$id --overlap -w c2 hostname | xargs
  c2
  $ srun --jobid=$id --overlap -N1 -n1 printenv SLURM_JOB_NUM_NODES SLURM_NNODES SLURM_NTASKS | xargs
  2 1 1
  $ scancel $id; wait_job $id

17. Steps that are narrower than their allocation, which has seven CPUs on c1 and one on c2. Slurm 22.05 lets the job's
task count override --ntasks-per-node, and puts a task of two CPUs on c2.

  $ salloc -Q -N2 -n8 sh -c 'for o in -n1 -n2 -N1 "-N2 -n2" --ntasks-per-node=1 "-n2 -c2" "-w c2 -n1"; do echo "$o:" $(srun $o hostname 2>/dev/null | sort); done'
  -n1: c1
  -n2: c1 c2
  -N1:
  -N2 -n2: c1 c2
  --ntasks-per-node=1: c1 c2
  -n2 -c2: c1 c1
  -w c2 -n1: c2

18. A shell loop that feeds on standard input.

  $ printf 'x\ny\n' | salloc -Q sh -c 'while read w; do srun echo $w </dev/null; done'
  x
  y

19. Cleaning up by name, and waiting on the queue.

  $ for n in keep drop drop; do bed as user2 sbatch -Q -H -J $n --wrap true; done
  $ bed as user2 sh -c 'squeue -u $USER -h -n drop -o %A | xargs scancel; squeue --me -h -o "%j %t %r"; scancel --me'
  keep PD JobHeldUser

20. Checkpointing on a signal that the user sends.

  $ cat >save.sh <<'END'
  > #!/bin/bash
  > trap 'echo saving; kill $child; wait $child; exit 0' USR1
  > sleep 300 & child=$!; touch listening; wait
  > END
  $ id=$(sbatch --parsable -o save.out save.sh); wait_for test -e listening; scancel -b -s USR1 $id; wait_job $id; cat save.out
  saving
  $ wait_output COMPLETED sacct -XnP -j $id -o State,ExitCode
  COMPLETED|0:0
