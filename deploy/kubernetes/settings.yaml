# What the Job and the servers share. Any flag can stand here as LALTWEB_NAME.
apiVersion: v1
kind: ConfigMap
metadata:
  name: laltweb
data:
  DATA: s3://my-bucket/tokens/
  LALTWEB_CACHE_DIR: s3://my-bucket/laltweb-cache
  # The default is a quarter of the node's memory, whatever the pod's limit.
  LALTWEB_MEMORY: 2GiB
  AWS_REGION: us-east-1
