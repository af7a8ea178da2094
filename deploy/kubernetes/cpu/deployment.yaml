apiVersion: apps/v1
kind: Deployment
metadata:
  name: facteur
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app: facteur
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app: facteur
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      # More than --shutdown-delay and --shutdown-timeout together.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Kubernetes would otherwise set FACTEUR_* variables of its own, after the service's name.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: facteur
      volumes:
        - name: temporary
          emptyDir: {sizeLimit: 1Gi}
      containers:
        - name: facteur
          image: facteur:0.3.0
          env:
            # With no limit on CPU, the default would be all of the node's cores.
            - name: FACTEUR_THREADS
              value: "2"
            - name: FACTEUR_MAX_MEMORY
              value: 256MiB
          ports:
            - name: grpc
              containerPort: 50051
            - name: http-metrics
              containerPort: 9090
          # In plain HTTP, so that they still work once TLS is on.
          startupProbe:
            httpGet: {path: /health, port: http-metrics}
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health, port: http-metrics}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /health, port: http-metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 4
          resources:
            # Twice the budget: the model, the threads and the kernel's socket buffers take the rest.
            requests: {cpu: "2", memory: 512Mi}
            limits: {memory: 512Mi}
          # The root is read-only. The server writes nothing, but `parse` and `geocode` need a temporary folder.
          volumeMounts:
            - {name: temporary, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
