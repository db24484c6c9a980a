# This folder is a source for cloudsyncd --source-dir. It is not for kubectl apply.
# The credentials go into a Secret, and the Registry gets a reference to it.
kind: Registry
metadata:
  name: synced
spec:
  provider: private
  serveraddress: images.example.com
  credentials:
    username: example-user
    password: example-password
