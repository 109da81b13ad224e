apiVersion: cli.kyverno.io/v1alpha1
kind: Test
metadata:
  name: examples
policies:
  - ../policies
resources:
  - ../resources/good-deployment.yaml
  - ../resources/bad-deployment.yaml
results:
  - {policy: require-team, rule: team-label, kind: Deployment, resources: [shop], result: pass}
  - {policy: require-team, rule: team-label, kind: Deployment, resources: [blog], result: fail}
  - {policy: pin-images, rule: no-latest-tag, kind: Deployment, resources: [shop], result: pass}
  - {policy: pin-images, rule: no-latest-tag, kind: Deployment, resources: [blog], result: fail}
  - {policy: limit-replicas, rule: at-most-five, kind: Deployment, resources: [shop], result: pass}
  - {policy: limit-replicas, rule: at-most-five, kind: Deployment, resources: [blog], result: fail}
