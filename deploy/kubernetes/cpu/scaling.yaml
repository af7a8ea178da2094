apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: facteur
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: facteur
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: facteur
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: facteur
