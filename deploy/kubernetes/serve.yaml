# All replicas need the same key. Create it first:
#
#   kubectl create secret generic laltweb-key --from-literal=key="$(openssl rand -hex 24)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: laltweb
spec:
  replicas: 2
  selector:
    matchLabels: {app: laltweb}
  template:
    metadata:
      labels: {app: laltweb}
    spec:
      # A few seconds to leave the Service, then 25 for the requests in flight.
      terminationGracePeriodSeconds: 35
      # Otherwise the Service sets LALTWEB_PORT and more, among the variables that are read as flags.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: laltweb
          image: registry.example.com/laltweb:latest
          args: [serve, "--addr=:8377", "$(DATA)"]
          envFrom:
            - configMapRef: {name: laltweb}
            - secretRef: {name: laltweb-s3, optional: true}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          env:
            - name: LALTWEB_API_KEY
              valueFrom:
                secretKeyRef: {name: laltweb-key, key: key}
          ports:
            - {name: http, containerPort: 8377}
          # Nothing answers until every shard is listed and its header read.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: laltweb
spec:
  selector: {app: laltweb}
  # A request with wait= is polled, and only the replica that got it is doing the work.
  sessionAffinity: ClientIP
  ports:
    - {name: http, port: 8377, targetPort: http}
