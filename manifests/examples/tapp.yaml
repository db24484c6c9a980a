# Three instances, web-0 to web-2. Instance 2 is a canary with a template of its own.
# Change an image and apply this again: the pods keep their names, nodes and addresses.
apiVersion: apps.tkestack.io/v1
kind: TApp
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: "nginx:1.27"}
  templatePool:
    canary:
      metadata:
        labels: {app: web, track: canary}
      spec:
        containers:
          - {name: web, image: "nginx:1.28"}
  templates:
    "2": canary
