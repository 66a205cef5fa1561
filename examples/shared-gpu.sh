#!/bin/bash
# A job too small for a whole GPU takes a shard: in cluster/, a quarter of one.    sbatch shared-gpu.sh
#SBATCH --job-name=small
#SBATCH --partition=dev
#SBATCH --gres=shard:1
#SBATCH --output=small.out
#SBATCH --time=00:30:00

echo "$SLURM_SHARDS_ON_NODE shard of GPU $CUDA_VISIBLE_DEVICES on $(hostname)"
