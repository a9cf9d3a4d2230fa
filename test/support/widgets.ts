// The kinds that most tests play with: a Gadget refers to the Widgets named in its `spec.widgets`.
import { crd } from './crds.ts';

export const LABEL = 'kubehold.io/deletion-blocked';
export const RECORD = 'kubehold.io/blocked-deletion';

export const WIDGET = { apiVersion: 'example.com/v1', kind: 'Widget' };
export const GADGET = { apiVersion: 'example.com/v1', kind: 'Gadget' };
export const WIDGET_CRDS = [crd('Widget'), crd('Gadget')];

export const READ = ['get', 'list', 'watch'];

/** One RBAC rule, for `cluster.grant`. */
export function rights(resources, verbs = [...READ, 'patch', 'delete'], group = 'example.com') {
  return { apiGroups: [group], resources, verbs };
}

export function widget(namespace, name, metadata = {}, spec = {}) {
  return { ...WIDGET, metadata: { namespace, name, ...metadata }, spec };
}

export function gadget(namespace, name, widgets = [], metadata = {}) {
  return { ...GADGET, metadata: { namespace, name, ...metadata }, spec: { widgets } };
}

export function inNamespace(namespace) {
  return { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
}

export function deletionPolicy(name, spec) {
  return { apiVersion: 'kubehold.io/v1alpha1', kind: 'DeletionPolicy', metadata: { name }, spec };
}

/** Gadgets hold Widgets, in one namespace, after which the policy is named. */
export function widgetPolicy(namespace, spec = {}) {
  return deletionPolicy(namespace, {
    target: { ...WIDGET, namespaceSelector: inNamespace(namespace) },
    referencedBy: [{ ...GADGET, paths: ['spec.widgets[*]'] }],
    ...spec,
  });
}

/** One side of a Usage, naming this object. */
export function ref({ apiVersion, kind, metadata }, more = {}) {
  return { apiVersion, kind, resourceRef: { name: metadata.name, ...more } };
}

/** Without a namespace, a ClusterUsage. */
export function usage(namespace, name, spec, metadata = {}) {
  const kind = namespace ? 'Usage' : 'ClusterUsage';
  return { apiVersion: 'kubehold.io/v1alpha1', kind, metadata: { namespace, name, ...metadata }, spec };
}

/** The record on a stored object, if it has the label too. */
export function recordOn({ metadata }) {
  const text = metadata.labels?.[LABEL] === 'true' && metadata.annotations?.[RECORD];
  return text ? JSON.parse(text) : undefined;
}

/** A server's audit lines about an object: `decision`, `replay`, ... */
export function auditLines(server, audit, { metadata: { namespace, name } }) {
  return server.logs.filter(
    (line) => line.audit === audit && line.object.name === name && line.object.namespace === namespace,
  );
}

/** Metadata that makes this stored object the owner. */
export function ownedBy({ apiVersion, kind, metadata: { name, uid } }, flags = {}) {
  return { ownerReferences: [{ apiVersion, kind, name, uid, ...flags }] };
}
