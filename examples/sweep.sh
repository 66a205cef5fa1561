#!/bin/bash
# One job for each value of a parameter, two at a time.    sbatch sweep.sh
#SBATCH --job-name=sweep
#SBATCH --array=0-3%2
#SBATCH --output=sweep-%a.out
#SBATCH --time=00:05:00

rates=(0.1 0.03 0.01 0.003)
echo "task $SLURM_ARRAY_TASK_ID trains with learning rate ${rates[SLURM_ARRAY_TASK_ID]}"
