# The Secret named orienteer holds the rest: see "Kubernetes" in docs/operations.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: orienteer
data:
  ORIENTEER_PUBLIC_URL: https://orienteer.example.com
  ORIENTEER_THREADS: "2"
  ORIENTEER_JOB_MEMORY_MB: "4096"
  ORIENTEER_REQUEST_MEMORY_MB: "4096"
