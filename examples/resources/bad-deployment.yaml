apiVersion: apps/v1
kind: Deployment
metadata:
  name: blog
spec:
  replicas: 8
  selector:
    matchLabels:
      app: blog
  template:
    metadata:
      labels:
        app: blog
    spec:
      containers:
        - name: web
          image: nginx
