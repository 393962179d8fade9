#!/bin/bash
# sbatch slurm.sbatch study.toml
# Submit it from an environment that has queensweep. The job succeeds only if the sweep is complete; if time runs out,
# submit it again, and the sweep resumes.
#SBATCH --job-name=queensweep
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --time=01:00:00
set -euo pipefail

RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
scratch=$(mktemp -d /tmp/qs-XXXXXXXX)  # a short path, as Ray keeps its sockets there
start_ray=(ray start --block --num-cpus="$SLURM_CPUS_PER_TASK" --temp-dir="$scratch" --dashboard-agent-listen-port=0)

# Stop only this job's Ray. `ray stop` would also end your other jobs' on these nodes.
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT

# The head runs on this node, on any free port, and writes its address to a file once it is up.
"${start_ray[@]}" --head --port=0 --include-dashboard=false &
head=$!
until [ -s "$scratch/ray_current_cluster" ]; do
  kill -0 "$head" 2>/dev/null || { echo "Ray's head did not start." >&2; exit 1; }
  sleep 1
done
address=$(cat "$scratch/ray_current_cluster")

# The sweep begins at once, and uses each other node from the moment that it joins.
others=$((SLURM_JOB_NUM_NODES - 1))
if [ "$others" -gt 0 ]; then
  srun --nodes="$others" --ntasks="$others" --cpus-per-task="$SLURM_CPUS_PER_TASK" --exclude="$SLURMD_NODENAME" \
    "${start_ray[@]}" --address="$address" &
fi

queensweep run "$@" --address "$address"
