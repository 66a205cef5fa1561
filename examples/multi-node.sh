#!/bin/bash
# Data-parallel training: one task for each GPU, on two nodes of the cluster in cluster/.    sbatch multi-node.sh
#SBATCH --job-name=train
#SBATCH --partition=gpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --gpus-per-task=1
#SBATCH --output=train.out
#SBATCH --time=01:00:00

# Where PyTorch's ranks meet.
MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export MASTER_ADDR MASTER_PORT=29500

# Put `python train.py` here.
# shellcheck disable=SC2016  # Each task expands these for itself.
srun bash -c 'echo "rank $SLURM_PROCID on $(hostname) has GPU $CUDA_VISIBLE_DEVICES and meets at $MASTER_ADDR"'
