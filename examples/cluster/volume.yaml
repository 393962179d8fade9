# The disk that holds rayjob.yaml's results. It has a file of its own so that deleting the job never deletes them.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: queensweep-results
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
