# Needs KubeRay 1.6 or later, and the Dockerfile's image where the nodes can pull it.
#   to start:   kubectl apply -f volume.yaml -f rayjob.yaml
#   to resume:  kubectl delete -f rayjob.yaml && kubectl apply -f rayjob.yaml
# A RayJob that has ended never runs again, so it must be deleted first. The results stay on the volume.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: queensweep
spec:
  entrypoint: queensweep run scaling --seeds 100000 --out /results/scaling
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # the head only drives and stores
      template:
        spec:
          containers:
            - name: head
              image: queensweep
              resources:
                limits: {cpu: "2", memory: 8Gi}
              volumeMounts:
                - {name: results, mountPath: /results}
          volumes:
            - name: results
              persistentVolumeClaim: {claimName: queensweep-results}
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        minReplicas: 1
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: queensweep
                resources:
                  limits: {cpu: "8", memory: 8Gi}
