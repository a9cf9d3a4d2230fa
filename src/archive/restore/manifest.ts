import {
  BLOCKED_LABEL,
  GROUP,
  POLICY_FINALIZER,
  USAGE_FINALIZER,
  VERIFIED_ANNOTATION,
  WAIT_FOR_CRDS_ANNOTATION,
} from '../../api/names.ts';
import { conditionStatus } from '../../kube/conditions.ts';
import { parseJson, stringifyJson } from '../../kube/json.ts';
import { groupOf, isRecord, kindKey, type Kind, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { RESTORED_ANNOTATION } from '../deletions.ts';

type Fields = Record<string, unknown>;

/** An object as it is sent to be created. */
export interface Manifest extends Kind {
  metadata: {
    name: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations: Record<string, string>;
    finalizers?: string[];
    ownerReferences?: OwnerReference[];
  };
  [field: string]: unknown;
}

export interface Prepared {
  readonly manifest: Manifest;
  /** How it differs from what was deleted, where a person should know. */
  readonly notes: string[];
}

/** They belong to the old object's deletion, or their controller adds them when it takes the new one up. */
const DROPPED_FINALIZERS = new Set([
  'orphan',
  'foregroundDeletion',
  'batch.kubernetes.io/job-tracking',
  USAGE_FINALIZER,
  POLICY_FINALIZER,
]);

/** By `kindKey`: takes out what the API server or a controller assigned. Gives notes. */
const ADJUSTMENTS: Readonly<Record<string, (manifest: Manifest, copy: KubeObject) => string[]>> = {
  '/Service': adjustService,
  '/Pod': adjustPod,
  '/Secret': adjustSecret,
  '/PersistentVolumeClaim': adjustClaim,
  '/PersistentVolume': adjustVolume,
  'batch/Job': adjustJob,
};

/** The copy as a new object. It has no record or override of Kubehold's, so nothing is queued for it. */
export function prepare(copy: KubeObject): Prepared {
  const { metadata, status, ...content } = parseJson(stringifyJson(copy)) as KubeObject;
  const { name, namespace, uid, labels, annotations, finalizers, ownerReferences } = metadata;
  const manifest: Manifest = {
    ...content,
    metadata: {
      name,
      namespace,
      labels: labels && omitting(labels, (key) => key === BLOCKED_LABEL),
      annotations: { ...omitting(annotations ?? {}, isKubeholdsState), [RESTORED_ANNOTATION]: uid },
      finalizers: finalizers?.filter((finalizer) => !DROPPED_FINALIZERS.has(finalizer)),
      ownerReferences: ownerReferences && [...ownerReferences],
    },
    // In a custom resource with no status subresource it is data like any other. The API server drops the others'.
    status: isBuiltIn(copy) ? undefined : status,
  };
  const notes = ADJUSTMENTS[kindKey(copy)]?.(manifest, copy) ?? [];
  return { manifest, notes };
}

function isKubeholdsState(key: string): boolean {
  // People set these two on a rule, as part of what it says.
  return key.startsWith(`${GROUP}/`) && key !== VERIFIED_ANNOTATION && key !== WAIT_FOR_CRDS_ANNOTATION;
}

export function specOf(object: Manifest | KubeObject): Fields {
  return fieldsAt(object, 'spec');
}

function adjustService(manifest: Manifest, copy: KubeObject): string[] {
  const spec = specOf(manifest);
  const notes: string[] = [];
  const isChosen = spec['clusterIP'] === 'None' || wasSet(copy, 'f:clusterIP') || wasSet(copy, 'f:clusterIPs');
  if (spec['clusterIP'] && !isChosen) drop(spec, 'clusterIP', 'clusterIPs');
  if (!wasSet(copy, 'f:healthCheckNodePort')) drop(spec, 'healthCheckNodePort');
  for (const port of (spec['ports'] ?? []) as Fields[]) {
    const key = `k:${JSON.stringify({ port: port['port'], protocol: port['protocol'] })}`;
    if (!port['nodePort'] || wasSet(copy, 'f:ports', key, 'f:nodePort')) continue;
    notes.push(`it gets a new node port in place of ${JSON.stringify(port['nodePort'])}`);
    drop(port, 'nodePort');
  }
  return notes;
}

function adjustPod(manifest: Manifest, copy: KubeObject): string[] {
  drop(specOf(manifest), 'ephemeralContainers', 'priority', ...(wasSet(copy, 'f:nodeName') ? [] : ['nodeName']));
  return [];
}

/** The old token was revoked with its Secret, and stays so. */
function adjustSecret(manifest: Manifest): string[] {
  if (manifest['type'] !== 'kubernetes.io/service-account-token') return [];
  drop(manifest.metadata.annotations, 'kubernetes.io/service-account.uid');
  drop(fieldsAt(manifest, 'data'), 'token', 'ca.crt', 'namespace');
  return ['it gets a new token; the old one stays void'];
}

function adjustClaim({ metadata: { annotations } }: Manifest): string[] {
  drop(annotations, 'pv.kubernetes.io/bind-completed', 'pv.kubernetes.io/bound-by-controller');
  for (const prefix of ['volume.kubernetes.io', 'volume.beta.kubernetes.io'])
    drop(annotations, `${prefix}/selected-node`, `${prefix}/storage-provisioner`);
  return [];
}

/** It stays reserved for a claim of the same name. */
function adjustVolume(manifest: Manifest): string[] {
  drop(fieldsAt(specOf(manifest), 'claimRef'), 'uid', 'resourceVersion');
  drop(manifest.metadata.annotations, 'pv.kubernetes.io/bound-by-controller');
  return [];
}

function adjustJob(manifest: Manifest, copy: KubeObject): string[] {
  const spec = specOf(manifest);
  if (spec['manualSelector'] !== true) {
    drop(spec, 'selector');
    for (const labels of [manifest.metadata.labels ?? {}, fieldsAt(spec, 'template', 'metadata', 'labels')]) {
      drop(labels, 'controller-uid', 'batch.kubernetes.io/controller-uid');
    }
  }
  if (!['Complete', 'Failed'].some((type) => conditionStatus(copy, type) === 'True')) return [];
  spec['suspend'] = true;
  return ['it had finished, so it comes back suspended and does not run again'];
}

/** Whether a client set this field of the spec. What the API server assigns belongs to no field manager. */
function wasSet({ metadata }: KubeObject, ...path: string[]): boolean {
  const last = path.at(-1) ?? '';
  return (metadata.managedFields ?? []).some(
    ({ fieldsV1 }) => last in fieldsAt(fieldsV1, 'f:spec', ...path.slice(0, -1)),
  );
}

export function isBuiltIn({ apiVersion }: Kind): boolean {
  const group = groupOf(apiVersion);
  return !group.includes('.') || /^(rbac\.authorization|[a-z]+)\.k8s\.io$/.test(group);
}

/** An empty map if there is none. */
export function fieldsAt(value: unknown, ...path: string[]): Fields {
  const found = path.reduce((parent, key) => (isRecord(parent) ? parent[key] : undefined), value);
  return isRecord(found) ? found : {};
}

function drop(fields: Fields, ...keys: string[]): void {
  for (const key of keys) delete fields[key];
}

function omitting(map: Readonly<Record<string, string>>, isOmitted: (key: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !isOmitted(key)));
}
