apiVersion: apps/v1
kind: Deployment
metadata:
  name: orienteer-worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: orienteer
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orienteer
        app.kubernetes.io/component: worker
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would add ORIENTEER_* variables
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      volumes:
        - name: tmp
          emptyDir: {}
      containers:
        - name: worker
          image: orienteer
          args: [worker, --concurrency, "2"]
          envFrom:
            - configMapRef:
                name: orienteer
            - secretRef:
                name: orienteer
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 14Gi}  # ORIENTEER_JOB_MEMORY_MB for two steps and the express lane, and a margin
          startupProbe:
            exec:
              command: [orienteer, worker, --check]
            timeoutSeconds: 20
            failureThreshold: 60
          livenessProbe:
            exec:
              command: [orienteer, worker, --check]
            periodSeconds: 60
            timeoutSeconds: 20
            failureThreshold: 10
