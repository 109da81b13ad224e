apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-team
spec:
  rules:
    # Written for Pods. Rules for Deployments, Jobs and the other controllers are generated from it.
    - name: team-label
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Enforce
        message: Every Pod needs a `team` label.
        pattern:
          metadata:
            labels:
              team: "?*"
