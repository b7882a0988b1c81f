apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ringmill
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ringmill}
