import { withIntegersOf } from '../kube/json.ts';
import { identityKey, isRecord, type Address, type KubeObject } from '../kube/objects.ts';
import type { Document } from './documents.ts';

/** A file's object, with what the API server would have added and without the nulls that it would drop. */
export function asStored(document: Pick<Document, 'object'>): KubeObject {
  const object = withoutNulls(document.object) as Document['object'];
  const metadata = object.metadata as Partial<KubeObject['metadata']> & Address;
  const uid = metadata.uid ?? `file:${identityKey({ ...metadata, apiVersion: object.apiVersion, kind: object.kind })}`;
  return { ...object, metadata: { resourceVersion: '0', ...metadata, uid } };
}

/** Templates leave fields such as `labels:` with no value. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return withIntegersOf(value, value.map(withoutNulls));
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return withIntegersOf(value, Object.fromEntries(fields.map(([name, field]) => [name, withoutNulls(field)])));
}
