apiVersion: apps/v1
kind: Deployment
metadata:
  name: facteur
spec:
  # A pod stops before its replacement starts, so a rollout needs no spare GPU.
  strategy:
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 0
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: facteur
          env:
            # Not `auto`: a pod whose GPU is unusable should fail, and not run slowly.
            - name: FACTEUR_DEVICE
              value: cuda
            - name: FACTEUR_MODEL
              value: base
            # Tokenising and decoding stay on the CPU, which is also what the autoscaler watches.
            - name: FACTEUR_THREADS
              value: "4"
          resources:
            # CUDA's driver and its pinned buffers come on top of the budget.
            requests: {cpu: "4", memory: 2Gi}
            limits: {memory: 2Gi, nvidia.com/gpu: "1"}
