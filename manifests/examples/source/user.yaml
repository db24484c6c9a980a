kind: User
metadata:
  name: operator
spec:
  name: Example operator
  ssh_keys: []
