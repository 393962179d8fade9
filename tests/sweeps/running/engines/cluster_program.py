"""A real Ray cluster on loopback, with a head that computes nothing. It obeys a line of JSON at a time."""

import json
import os
import sys
import traceback
from pathlib import Path

from queensweep.sweeps.processes import kill_descendants
from queensweep.sweeps.running.engines.host import head_environment

home = Path(sys.argv[1])
os.environ.update(head_environment(home), RAY_TMPDIR=str(home))
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

from ray.autoscaler.v2.sdk import get_cluster_status  # noqa: E402 (Ray reads its settings when imported)
from ray.cluster_utils import Cluster  # noqa: E402

NODE = {"include_dashboard": False, "object_store_memory": 100 << 20}
try:
    quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "health_check_failure_threshold": 3}
    cluster = Cluster(True, head_node_args={"num_cpus": 0, "_system_config": quick, **NODE})
    nodes = {}
    print(json.dumps(cluster.address), file=answers)
    for line in sys.stdin:
        match json.loads(line):
            case "add", environment:
                os.environ.update(environment)
                node = cluster.add_node(num_cpus=1, **NODE)
                answer, nodes[node.node_id] = node.node_id, node
                for name in environment:
                    del os.environ[name]
            case "kill", node_id:
                answer = cluster.remove_node(nodes.pop(node_id), allow_graceful=False)
            case ["nodes"]:
                answer = list(nodes)
            case ["demand"]:
                demands = get_cluster_status(cluster.address).resource_demands.ray_task_actor_demand
                answer = sum(bundle.count for demand in demands for bundle in demand.bundles_by_count)
        print(json.dumps(answer), file=answers)
except Exception:
    traceback.print_exc()
finally:
    kill_descendants(os.getpid())
    os._exit(0)
