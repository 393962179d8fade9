# kubectl apply -f rayjob.yaml, with KubeRay 1.6 or later and the Dockerfile's image where the nodes can pull it.
# Results stay on the volume; applying the job again resumes the sweep.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: queensweep-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
---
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
