{{- /*
Helm refuses a release that holds an object of a kind which the cluster does not serve yet. So on a first install
a preset's policies are post-install hooks, marked as this release's own. The first upgrade adopts them in place.
They are not hooks for good, because Helm deletes a hook to update it, and nothing would be guarded in between.
*/}}
{{- $presets := .Files.Get "generated/presets.yaml" | fromYaml }}
{{- range $name, $_ := .Values.presets }}
{{- if not (hasKey $presets $name) }}
{{- fail (printf "presets.%s: there is no such preset; there are: %s" $name (keys $presets | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}

{{- $owner := dict "meta.helm.sh/release-name" .Release.Name "meta.helm.sh/release-namespace" .Release.Namespace }}
{{- range $name, $objects := $presets }}
{{- range $object := $objects }}
{{- $isPolicy := hasPrefix "kubehold.io/" .apiVersion }}
{{- $isServed := $.Capabilities.APIVersions.Has (printf "%s/%s" .apiVersion .kind) }}

{{- if get $.Values.presets $name }}
{{- if and $isPolicy $.Release.IsInstall (not $isServed) }}
{{- $annotations := merge (dict "helm.sh/hook" "post-install") $owner }}
{{- $_ := merge .metadata (dict "annotations" $annotations "labels" (dict "app.kubernetes.io/managed-by" "Helm")) }}
{{- end }}
---
{{ toYaml $object }}

{{- else if and $isPolicy $isServed $.Release.IsUpgrade }}
{{- /* Switched off before any upgrade adopted it, so Helm has no record of it. A hook of the same name removes it. */}}
{{- $live := lookup .apiVersion .kind "" .metadata.name | dig "metadata" "annotations" dict }}
{{- if and (hasKey $live "helm.sh/hook") (eq (get $live "meta.helm.sh/release-name") $.Release.Name) }}
{{- $removal := dict "helm.sh/hook" "pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $_ := merge .metadata (dict "annotations" $removal) }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}

{{- end }}
{{- end }}
