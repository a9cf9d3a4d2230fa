import type { KubeClient } from '../kube/client.ts';
import type { WatchContext } from '../kube/list-watch.ts';
import { isTerminating, type Identity, type KubeObject, type Resource } from '../kube/objects.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { before } from '../kube/time.ts';
import { homeOf } from '../views/snapshot.ts';
import { copyContents, type BuiltInTargets } from './contents.ts';
import { copyOf, pack, pendingName, secretName, type Copy, type Heading, type Index, type Role } from './format.ts';
import { ArchiveSecrets } from './secrets.ts';
import { SizeBound, type SizeBoundOptions } from './size-bound.ts';

export interface CopyRequest {
  readonly resource: Resource;
  readonly object: Identity & { readonly uid: string };
  /** Of the object under review. */
  readonly resourceVersion: string;
  readonly by: string;
  readonly keepMs: number;
  /** On the clock of `performance.now()`. */
  readonly deadline: number;
  /** For a namespace or a CRD whose contents are to be copied too. */
  readonly contents?: BuiltInTargets | undefined;
  /** Makes it a pending copy, which is a Secret of its own and is neither evicted nor expired. */
  readonly pending?: (object: KubeObject) => Index['pending'];
}

export interface ArchiveOptions extends SizeBoundOptions {
  readonly namespace: string;
  /** A hint, from a watch: if it is wrong, an object is at worst stored twice. */
  readonly isTerminating: (namespace: string) => boolean;
}

/** By the UID and resourceVersion of each object that was copied with a namespace: for how long it is kept. */
type Copied = ReadonlyMap<string, number>;

/** The share of a review's time that is kept for the copy of a namespace or CRD itself, after its contents. */
const RESERVED_TIME = 0.2;

/** Enough to say what is wrong, and little enough for an annotation and a warning. */
const MAX_MISSED = 20;
const MAX_MISSED_LENGTH = 400;

/** How long a terminating namespace's index is remembered: one read then serves thousands of reviews. */
const REMEMBERED_MS = 5_000;

/** Writes copies. What it stores is what it reads from the cluster, never what a review says. */
export class Archive {
  readonly secrets: ArchiveSecrets;
  readonly size: SizeBound;
  readonly #options: ArchiveOptions;
  /** For each terminating namespace. */
  readonly #copied = new Map<string, Promise<Copied>>();

  constructor(context: WatchContext, options: ArchiveOptions) {
    this.secrets = new ArchiveSecrets(context.client, options.namespace);
    this.size = new SizeBound(context, this.secrets, options);
    this.#options = options;
  }

  /**
   * Resolves once the copy is stored, or the cluster turns out to have no such object. Gives the contents that could
   * not be copied, and throws if the object itself could not.
   */
  store(request: CopyRequest): Promise<string[]> {
    return before(request.deadline, this.#store(request));
  }

  async #store(request: CopyRequest): Promise<string[]> {
    const { client } = this.secrets;
    const { object: identity, resourceVersion, by, keepMs, deadline, pending } = request;
    const { namespace, uid } = identity;
    const goesWith = !pending && namespace && this.#options.isTerminating(namespace) ? namespace : undefined;
    const keptMs = goesWith && (await this.#copiedWith(goesWith)).get(`${uid} ${resourceVersion}`);
    if (keptMs && keptMs >= keepMs) return [];

    const resource = await client.discovery.storedVersion(request.resource);
    const [object, container] = await Promise.all([
      client.getServed(resource, identity),
      goesWith ? terminatingNamespace(client, goesWith) : undefined,
    ]);
    if (object?.metadata.uid !== uid) return [];
    const now = Date.now();
    const heading: Heading = {
      at: new Date(now).toISOString(),
      by,
      expires: new Date(now + keepMs).toISOString(),
      share: homeOf(object) ?? '',
      writer: this.size.writer,
      with: container?.metadata.uid,
      pending: pending?.(object),
    };
    const contents = request.contents && (await this.#storeContents(object, request.contents, heading, deadline));
    const role = pending ? 'pending' : 'copy';
    // One for each name, so that a later deletion of a namesake keeps an older object from being put back.
    const name = pending ? pendingName(identity) : secretName(role, uid);
    const earlier = contents && (await this.#copyOfDeletionBegun(resource, identity, name));
    if (earlier) return earlier.missed;
    await this.#write(name, role, { ...heading, contents }, [copyOf(resource, object)], deadline);
    return contents?.missed ?? [];
  }

  /**
   * What another request's review has copied, if that deletion has begun meanwhile. This review may then have found
   * only the contents that were left, and must not replace it.
   */
  async #copyOfDeletionBegun(resource: Resource, container: Identity, name: string): Promise<Index['contents']> {
    const current = await this.secrets.client.get(resource, container, { metadataOnly: true });
    if (current && current.metadata.uid === container.uid && !isTerminating(current)) return undefined;
    return (await this.secrets.get(name))?.index.contents;
  }

  async #storeContents(
    container: KubeObject,
    targets: BuiltInTargets,
    heading: Heading,
    finalDeadline: number,
  ): Promise<Index['contents']> {
    const { uid } = container.metadata;
    const allowedMs = Math.max(Math.floor((finalDeadline - performance.now()) * (1 - RESERVED_TIME)), 0);
    const deadline = performance.now() + allowedMs;
    const secrets: string[] = [];
    const store = async (batch: readonly Copy[]): Promise<void> => {
      // Named for what it holds, so that two reviews of one deletion agree, and a repeated one adds nothing.
      const name = secretName('contents', uid, ...batch.map(({ entry }) => [entry.uid, entry.resourceVersion]));
      await before(deadline, this.#write(name, 'contents', { ...heading, with: uid }, batch, deadline));
      secrets.push(name);
    };
    const missed = await copyContents(this.secrets.client, container, targets, store, AbortSignal.timeout(allowedMs));
    const named = missed.slice(0, MAX_MISSED).map((text) => text.slice(0, MAX_MISSED_LENGTH));
    const rest = missed.length - named.length;
    return { secrets: secrets.sort(), missed: rest > 0 ? [...named, `${rest} more kinds`] : named };
  }

  async #write(name: string, role: Role, heading: Heading, copies: readonly Copy[], deadline: number): Promise<void> {
    const packed = await pack(name, role, heading, copies);
    const demand = { share: heading.share, bytes: packed.reduce((sum, { index }) => sum + index.bytes, 0) };
    await this.size.within(demand, deadline, async () => {
      for (const secret of packed) await this.secrets.put(secret);
    });
  }

  #copiedWith(namespace: string): Promise<Copied> {
    const read = async (): Promise<Copied> => {
      const container = await terminatingNamespace(this.secrets.client, namespace);
      const copy = container && (await this.secrets.get(secretName('copy', container.metadata.uid)));
      const batches = await Promise.all((copy?.index.contents?.secrets ?? []).map((name) => this.secrets.get(name)));
      const copied = new Map<string, number>();
      for (const { index } of batches.filter((batch) => batch !== undefined)) {
        const keptMs = Date.parse(index.expires) - Date.parse(index.at);
        for (const { uid, resourceVersion } of index.entries) copied.set(`${uid} ${resourceVersion}`, keptMs);
      }
      return copied;
    };
    let copied = this.#copied.get(namespace);
    if (!copied) {
      copied = read().catch(() => new Map());
      this.#copied.set(namespace, copied);
      setTimeout(() => this.#copied.delete(namespace), REMEMBERED_MS).unref();
    }
    return copied;
  }
}

async function terminatingNamespace(client: KubeClient, name: string): Promise<KubeObject | undefined> {
  const namespace = await client.get(NAMESPACES, { name }, { metadataOnly: true });
  return namespace && isTerminating(namespace) ? namespace : undefined;
}
