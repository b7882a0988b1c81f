apiVersion: apps/v1
kind: Deployment
metadata:
  name: ringmill
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      # Otherwise the Service named ringmill would set RINGMILL_PORT to tcp://ADDRESS:8000.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: ringmill}
      containers:
        - name: ringmill
          image: ringmill
          ports:
            - {name: http, containerPort: 8000}
          env:
            - {name: RINGMILL_API_KEYS_FILE, value: /etc/ringmill/keys}
            # Requests keep arriving until every proxy has heard that the pod is going.
            - {name: RINGMILL_DRAIN_SECONDS, value: "10"}
            # A process sees all of the machine's cores, whatever its limit.
            - name: RINGMILL_THREADS
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {cpu: "2", memory: 768Mi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keys, mountPath: /etc/ringmill, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: keys
          secret: {secretName: ringmill-keys, defaultMode: 0440}
        - name: tmp # with RINGMILL_WORKERS, the workers' metrics are files here
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
