apiVersion: apps/v1
kind: Deployment
metadata:
  name: orienteer-api
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: orienteer
      app.kubernetes.io/component: api
  template:
    metadata:
      labels:
        app.kubernetes.io/name: orienteer
        app.kubernetes.io/component: api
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
        - name: api
          image: orienteer
          args: [api, --host, 0.0.0.0, --port, "8000"]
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
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 10Gi}
          ports:
            - name: http
              containerPort: 8000
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:  # with the broker or the workers away, experts can still answer
            httpGet: {path: "/readyz?check=database", port: http}
            timeoutSeconds: 10
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]  # until the Service has stopped sending requests here
---
apiVersion: v1
kind: Service
metadata:
  name: orienteer
spec:
  selector:
    app.kubernetes.io/name: orienteer
    app.kubernetes.io/component: api
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: orienteer-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: orienteer
      app.kubernetes.io/component: api
