#!/bin/bash
# sbatch slurm.sbatch study.toml
# Submit it from an environment that has queensweep. If time runs out, submit it again: the sweep resumes.
#SBATCH --job-name=queensweep
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --time=01:00:00
set -euo pipefail

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
address="$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1):6379"

# Starts Ray on every node, runs the command on the first, and then stops every Ray of yours on those nodes.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  ray symmetric-run --address "$address" --min-nodes "$SLURM_JOB_NUM_NODES" --num-cpus="$SLURM_CPUS_PER_TASK" \
  -- queensweep run "$@" --address "$address"
