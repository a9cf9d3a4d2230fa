import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import Type, { type Static } from 'typebox';
import { withoutClaims } from '../api/claims.ts';
import { digestOf } from '../api/digest.ts';
import { GROUP, INSTALLATION_NAME } from '../api/names.ts';
import { validated } from '../api/validation.ts';
import { messageOf } from '../kube/errors.ts';
import { parseJson, stringifyJson } from '../kube/json.ts';
import {
  identityKey,
  isRecord,
  type Identity,
  type KubeObject,
  type ObjectMeta,
  type Resource,
} from '../kube/objects.ts';

/** On every Secret of the archive; its value is a `Role`. It is the Secrets' type too. */
export const ARCHIVE_LABEL = `${GROUP}/archive`;
const INDEX_ANNOTATION = `${GROUP}/archive-index`;
const BODY_KEY = 'objects.json.gz';
const FORMAT_VERSION = 1;

/**
 * `copy`: one deleted object. `pending`: one that Kubehold may have to create again. `contents`: many that went with
 * a namespace or a CRD. `part`: the continuation of a body that is too large for one Secret.
 */
const ROLES = ['copy', 'pending', 'contents', 'part'] as const;
export type Role = (typeof ROLES)[number];

/** The API server's limit on a Secret's data. */
const MAX_BODY_BYTES = 1024 * 1024;

/** What etcd stores of a Secret besides its body and its index, rounded up. */
const OVERHEAD_BYTES = 1024;

/** JSON takes up to six bytes for each of an object's 1.5 MiB. */
const MAX_UNPACKED_BYTES = 32 * 1024 * 1024;

/** Keeps an entry far below the 256 KiB that annotations may take. */
const MAX_INDEXED_OWNERS = 1_000;

const Entry = Type.Object({
  apiVersion: Type.String(),
  kind: Type.String(),
  plural: Type.String(),
  namespace: Type.Optional(Type.String()),
  name: Type.String(),
  uid: Type.String(),
  resourceVersion: Type.String(),
  /** Their UIDs. */
  owners: Type.Optional(Type.Array(Type.String())),
});
export type Entry = Static<typeof Entry>;

const Time = Type.String({ pattern: '^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?Z$' });

/** All that listing and eviction need to know of a Secret, so that neither reads a body. */
const Index = Type.Object({
  v: Type.Literal(FORMAT_VERSION),
  at: Time,
  by: Type.String(),
  expires: Time,
  /** The namespace whose share of the archive this is. Empty for the cluster's. */
  share: Type.String(),
  bytes: Type.Integer({ minimum: 0 }),
  /** Tells a replica's own writes from the others' when it counts bytes. */
  writer: Type.String(),
  entries: Type.Array(Entry),
  /** Of the whole body, parts included. */
  sha256: Type.Optional(Type.String()),
  /** The Secrets in which the body continues. `forget` deletes them, so they can be no others. */
  parts: Type.Optional(Type.Array(Type.String({ pattern: `^${INSTALLATION_NAME}-part-` }))),
  /** The UID of the namespace or the CRD that took these along. */
  with: Type.Optional(Type.String()),
  /** For a namespace or a CRD. A `contents` Secret counts only while it is named here. */
  contents: Type.Optional(Type.Object({ secrets: Type.Array(Type.String()), missed: Type.Array(Type.String()) })),
  /** When to look at a pending copy again, and whatever its controller needs then. */
  pending: Type.Optional(Type.Object({ due: Time, data: Type.Unsafe<unknown>({}) })),
});
export type Index = Static<typeof Index>;

/** What the writer of a Secret says about it. */
export type Heading = Omit<Index, 'v' | 'bytes' | 'entries' | 'sha256' | 'parts'>;

/** A Secret of the archive, without its body. */
export interface Stored {
  readonly name: string;
  readonly resourceVersion: string;
  readonly role: Role;
  readonly index: Index;
}

/** A Secret with the archive's label that this release cannot read. */
export interface Unreadable {
  readonly name: string;
  readonly problem: string;
}

/** One object, as it is stored. */
export interface Copy {
  readonly entry: Entry;
  readonly json: string;
}

/** A Secret to be written. */
export interface Packed {
  readonly name: string;
  readonly role: Role;
  readonly index: Index;
  readonly body: Buffer;
}

/** A copy is named for its object's UID, so that a later review of that object replaces it. */
export function secretName(role: Role, ...identity: unknown[]): string {
  return `${INSTALLATION_NAME}-${role}-${digestOf(identity)}`;
}

/** A pending copy is named for its object's name, so that it gives way to that of a later namesake. */
export function pendingName(object: Identity): string {
  return secretName('pending', identityKey(object));
}

/** The Secret of a pending copy, as that of an ordinary one. */
export function asOrdinaryCopy(secret: KubeObject, index: Index): KubeObject {
  return { ...secret, metadata: { ...secret.metadata, ...marksOf('copy', { ...index, pending: undefined }) } };
}

function marksOf(role: Role, index: Index): Pick<ObjectMeta, 'labels' | 'annotations'> {
  return { labels: { [ARCHIVE_LABEL]: role }, annotations: { [INDEX_ANNOTATION]: JSON.stringify(index) } };
}

export function entryOf({ plural }: Resource, { apiVersion, kind, metadata }: KubeObject): Entry {
  const { namespace, name, uid, resourceVersion, ownerReferences } = metadata;
  const owners = ownerReferences?.slice(0, MAX_INDEXED_OWNERS).map((owner) => owner.uid);
  return { apiVersion, kind, plural, namespace, name, uid, resourceVersion, owners };
}

export function copyOf(resource: Resource, object: KubeObject): Copy {
  return { entry: entryOf(resource, object), json: stringifyJson(withoutClaims(object)) };
}

export function resourceOf({ apiVersion, kind, plural, namespace }: Entry): Resource {
  return { apiVersion, kind, plural, namespaced: Boolean(namespace) };
}

/** In the order of writing: the Secret of that name comes last, so that it never names a part that is missing. */
export async function pack(name: string, role: Role, heading: Heading, copies: readonly Copy[]): Promise<Packed[]> {
  const body = await promisify(gzip)(`[${copies.map(({ json }) => json).join(',')}]`);
  const sha256 = checksum(body);
  const sized = (index: Omit<Index, 'v' | 'bytes'>, data: Buffer): Pick<Packed, 'index' | 'body'> => {
    const bytes = data.length + Buffer.byteLength(JSON.stringify(index)) + OVERHEAD_BYTES;
    return { index: { v: FORMAT_VERSION, ...index, bytes }, body: data };
  };
  const { at, by, expires, share, writer } = heading;
  const parts: Packed[] = [];
  for (let from = MAX_BODY_BYTES; from < body.length; from += MAX_BODY_BYTES) {
    const part = sized({ at, by, expires, share, writer, entries: [] }, body.subarray(from, from + MAX_BODY_BYTES));
    parts.push({ name: secretName('part', name, sha256, from), role: 'part', ...part });
  }
  const index = {
    ...heading,
    entries: copies.map(({ entry }) => entry),
    sha256,
    parts: parts.length > 0 ? parts.map((part) => part.name) : undefined,
  };
  return [...parts, { name, role, ...sized(index, body.subarray(0, MAX_BODY_BYTES)) }];
}

export function secretOf({ name, role, index, body }: Packed, namespace: string): KubeObject {
  const metadata = { namespace, name, ...marksOf(role, index) };
  const data = { [BODY_KEY]: body.toString('base64') };
  // It has no UID or resourceVersion until it is stored.
  return { apiVersion: 'v1', kind: 'Secret', metadata, type: ARCHIVE_LABEL, data } as unknown as KubeObject;
}

/** Needs only the Secret's metadata. */
export function parseStored({ metadata }: KubeObject): Stored | Unreadable {
  const { name, resourceVersion, labels, annotations } = metadata;
  try {
    const index: unknown = JSON.parse(annotations?.[INDEX_ANNOTATION] ?? '');
    const role = ROLES.find((known) => known === labels?.[ARCHIVE_LABEL]);
    if (isRecord(index) && typeof index['v'] === 'number' && index['v'] !== FORMAT_VERSION) {
      return { name, problem: `it is in format ${index['v']}, and this release reads format ${FORMAT_VERSION}` };
    }
    if (!role) return { name, problem: `its label ${ARCHIVE_LABEL} has an unknown value` };
    const checked = validated(Index, index, ['index']);
    const times = [checked.at, checked.expires, ...(checked.pending ? [checked.pending.due] : [])];
    const impossible = times.find((time) => Number.isNaN(Date.parse(time)));
    if (impossible) throw new Error(`there is no such time as ${impossible}`);
    return { name, resourceVersion, role, index: checked };
  } catch (error) {
    return { name, problem: `its index is damaged: ${error instanceof SyntaxError ? 'not JSON' : messageOf(error)}` };
  }
}

export function isReadable(secret: Stored | Unreadable): secret is Stored {
  return 'index' in secret;
}

export function bytesOf(secret: Stored | Unreadable): number {
  return isReadable(secret) ? secret.index.bytes : OVERHEAD_BYTES;
}

/** As `parseStored`, for whoever passes over what cannot be read. */
export function readableIn(secret: KubeObject): Stored | undefined {
  const stored = parseStored(secret);
  return isReadable(stored) ? stored : undefined;
}

/** The objects in a Secret and its parts. Throws, without quoting them, if they are not what the index says. */
export async function unpack({ sha256, entries }: Index, secrets: readonly KubeObject[]): Promise<KubeObject[]> {
  const bodies = secrets.map(({ data }) => (data as Record<string, string> | undefined)?.[BODY_KEY] ?? '');
  const body = Buffer.concat(bodies.map((text) => Buffer.from(text, 'base64')));
  if (checksum(body) !== sha256) throw new Error('its body does not match its checksum');
  const objects = await promisify(gunzip)(body, { maxOutputLength: MAX_UNPACKED_BYTES })
    .then((json) => parseJson(json.toString()) as (Partial<KubeObject> | null)[])
    .catch(() => undefined);
  const isIndexed = ({ kind, namespace, name, uid }: Entry, position: number): boolean => {
    const { kind: found, metadata } = objects?.[position] ?? {};
    return found === kind && metadata?.uid === uid && metadata.name === name && metadata.namespace === namespace;
  };
  if (!entries.every(isIndexed)) throw new Error('its body does not hold the objects that its index names');
  return objects as KubeObject[];
}

function checksum(body: Buffer): string {
  return createHash('sha256').update(body).digest('hex');
}
