{{- /* They are templates so that an upgrade renews them, and kept so that an uninstall deletes no one's objects. */}}
{{- range .Files.Get "generated/crds.yaml" | splitList "\n---\n" }}
{{- $crd := fromYaml . }}
{{- $group := $crd.spec.group }}
{{- $half := ternary $.Values.gitops $.Values.policy (eq $group "argoproj.io") }}
{{- $isUsed := or (ne $group "openreports.io") $.Values.openreports.enabled }}
{{- $isWanted := and $.Values.crds.install (not (has $group $.Values.crds.skipGroups)) }}
{{- /* No other installation can have brought our own kinds. */}}
{{- if and $half.enabled $isUsed (or $isWanted (eq $group "fairway.dev")) }}
{{- $_ := merge $crd.metadata (dict "annotations" (dict "helm.sh/resource-policy" "keep")) }}
---
{{ toJson $crd }}
{{- end }}
{{- end }}
