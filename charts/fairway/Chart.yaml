apiVersion: v2
name: fairway
description: Decides what may enter a Kubernetes cluster, and who may deliver it
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
