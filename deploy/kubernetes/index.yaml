# Fills the shared cache. A pod that is started again keeps the shards that were finished.
apiVersion: batch/v1
kind: Job
metadata:
  name: laltweb-index
spec:
  completionMode: Indexed
  completions: 16 # the N of --part, below
  parallelism: 16
  backoffLimitPerIndex: 3
  template:
    spec:
      restartPolicy: Never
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
          args: [index, "--part=$(JOB_COMPLETION_INDEX)/16", "$(DATA)"]
          envFrom:
            - configMapRef: {name: laltweb}
            - secretRef: {name: laltweb-s3, optional: true}
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {memory: 8Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
