{{- /* Not in crds/, which Helm never upgrades. Each is annotated to outlive the release, and users' policies with it. */}}
{{ .Files.Get "generated/crds.yaml" }}
