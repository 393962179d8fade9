# From the checkout's root: docker build -f examples/cluster/Dockerfile -t queensweep .
FROM python:3.12-slim
# KubeRay's health probes use wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /source/
COPY analysis /source/analysis
COPY solvers /source/solvers
COPY sweeps /source/sweeps
RUN pip install --no-cache-dir /source 'ray[default]==2.61.*'
ENV RAY_USAGE_STATS_ENABLED=0
