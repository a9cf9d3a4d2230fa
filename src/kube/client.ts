import { setMaxListeners } from 'node:events';
import type { Connection } from './connection.ts';
import { Discovery } from './discovery.ts';
import { hasCode, unless } from './errors.ts';
import { groupOf, type Address, type KubeObject, type Resource } from './objects.ts';
import { send, statusError, stream, type Request, type Response } from './transport.ts';

export interface ReadOptions {
  readonly metadataOnly?: boolean | undefined;
}

export interface ListOptions extends ReadOptions {
  /** Absent: all namespaces. Ignored for a cluster-scoped resource, as it is in an `Address`. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** 0: all in one page. */
  readonly pageSize?: number;
  /** Sizes each page after the first to weigh about this much at most, going by the objects of the one before. */
  readonly pageBytes?: number;
}

export interface PageOptions extends ListOptions, Pick<Request, 'isRead'> {
  readonly continue?: string | undefined;
  /** Whatever the API server's watch cache has, which may be old. */
  readonly fromCache?: boolean;
}

export interface Page {
  readonly items: KubeObject[];
  readonly resourceVersion: string;
  readonly continue?: string | undefined;
  /** Of the answer, in characters. */
  readonly length: number;
}

export interface WriteOptions {
  readonly subresource?: string;
  readonly dryRun?: boolean;
  /** Default: our own. */
  readonly fieldManager?: string | undefined;
}

export interface DeleteOptions {
  readonly propagationPolicy?: string;
  readonly orphanDependents?: boolean;
  readonly gracePeriodSeconds?: number;
  readonly preconditions?: { readonly uid?: string; readonly resourceVersion?: string };
  readonly dryRun?: readonly string[];
}

export interface JsonPatchOperation {
  readonly op: 'add' | 'remove' | 'replace' | 'test';
  readonly path: string;
  readonly value?: unknown;
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: KubeObject;
}

/** The name under which our writes appear in `managedFields`. */
export const FIELD_MANAGER = 'kubehold';

/** As kubectl. */
const PAGE_SIZE = 500;

/** Metadata is small and each page is a round trip that lets etcd count the rest of the range again. */
const METADATA_PAGE_SIZE = 2_000;

/** How long after its own `timeoutSeconds` a watch counts as silent. */
const SILENCE_GRACE_MS = 3_000;

/**
 * Raw JSON requests. Every read is consistent, unless it says `fromCache`. Failures are `KubeError`s.
 * A deletion, or a patch of metadata alone, goes through the kind's stored version and is answered in that version.
 */
export class KubeClient {
  readonly connection: Connection;
  /** Shared with the clients that `until` makes. */
  readonly discovery: Discovery;
  readonly #signals: readonly AbortSignal[];

  constructor(connection: Connection, signals: AbortSignal | readonly AbortSignal[] = [], discovery?: Discovery) {
    this.connection = connection;
    this.discovery = discovery ?? new Discovery(async (path) => (await this.request({ method: 'GET', path })).body);
    this.#signals = [...new Set([signals].flat())];
    for (const signal of this.#signals) setMaxListeners(0, signal);
  }

  /** A client whose requests, those in flight included, all fail once this signal or an earlier one aborts. */
  until(signal: AbortSignal): KubeClient {
    return new KubeClient(this.connection, [...this.#signals, signal], this.discovery);
  }

  request(request: Request): Promise<Response> {
    return this.#fenced((signal) => send(this.connection, { signal, ...request }));
  }

  /** Undefined if there is no such object, or no such resource. */
  get(resource: Resource, address: Address, options: ReadOptions = {}): Promise<KubeObject | undefined> {
    return unless([404], this.getServed(resource, address, options));
  }

  /** As `get`, but throws 404 if the resource is not served: its objects may well exist in another version. */
  async getServed(resource: Resource, address: Address, options: ReadOptions = {}): Promise<KubeObject | undefined> {
    if (!isPathSegment(address.name)) return undefined;
    const headers = accept(options, 'PartialObjectMetadata');
    try {
      return withKind(resource, (await this.request({ method: 'GET', path: pathOf(resource, address), headers })).body);
    } catch (error) {
      if (hasCode(error, 404) && error.namesObject) return undefined;
      throw error;
    }
  }

  /** One LIST request. */
  async page(resource: Resource, options: PageOptions): Promise<Page> {
    const { labelSelector, fieldSelector, pageSize, isRead = true } = options;
    const resourceVersion = options.fromCache ? '0' : undefined;
    const limit = pageSize ? String(pageSize) : undefined;
    const { body, length } = await this.request({
      method: 'GET',
      path: collectionPath(resource, options.namespace),
      query: { labelSelector, fieldSelector, resourceVersion, limit, continue: options.continue },
      headers: accept(options, 'PartialObjectMetadataList'),
      isRead,
    });
    const list = body as { items: unknown[] | null; metadata: Pick<Page, 'resourceVersion' | 'continue'> };
    return { ...list.metadata, items: (list.items ?? []).map((item) => withKind(resource, item)), length };
  }

  /** The pages are one snapshot. Throws 410 if the caller is so slow that it is compacted away. */
  async *pages(resource: Resource, options: ListOptions = {}): AsyncGenerator<Page> {
    const { metadataOnly, pageBytes } = options;
    const usual = metadataOnly ? METADATA_PAGE_SIZE : PAGE_SIZE;
    let pageSize = options.pageSize ?? usual;
    let page: Page | undefined;
    do {
      page = await this.page(resource, { ...options, pageSize, continue: page?.continue });
      const { items, length } = page;
      if (pageBytes && items.length > 0) pageSize = Math.min(Math.ceil((pageBytes * items.length) / length), usual);
      yield page;
    } while (page.continue);
  }

  async list(resource: Resource, options: ListOptions = {}): Promise<KubeObject[]> {
    const objects: KubeObject[] = [];
    for await (const page of this.pages(resource, options)) for (const object of page.items) objects.push(object);
    return objects;
  }

  /** One watch request. Resolves when the server ends it; throws on an error event or if it outstays `seconds`. */
  async watch(
    resource: Resource,
    options: ListOptions & { readonly resourceVersion: string; readonly seconds: number },
    handlers: { readonly onOpen: () => void; readonly onEvent: (event: WatchEvent) => void },
  ): Promise<void> {
    const { labelSelector, fieldSelector, resourceVersion, seconds } = options;
    const query = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: String(seconds) };
    const request: Request = {
      method: 'GET',
      path: collectionPath(resource, options.namespace),
      query: { ...query, labelSelector, fieldSelector, resourceVersion },
      headers: accept(options, 'PartialObjectMetadata'),
      isRead: false,
      timeoutMs: seconds * 1000 + SILENCE_GRACE_MS,
    };
    const onValue = (value: unknown): void => {
      const event = value as { type: WatchEvent['type'] | 'ERROR'; object: { code?: number } };
      if (event.type === 'ERROR') throw statusError(event.object.code ?? 500, event.object);
      handlers.onEvent({ type: event.type, object: withKind(resource, event.object) });
    };
    await this.#fenced((signal) =>
      stream(this.connection, { ...request, signal }, { onOpen: handlers.onOpen, onValue }),
    );
  }

  create(resource: Resource, object: { metadata: Partial<Address> }, options?: WriteOptions): Promise<KubeObject> {
    const path = collectionPath(resource, object.metadata.namespace);
    const body = { apiVersion: resource.apiVersion, kind: resource.kind, ...object };
    return this.#write({ method: 'POST', path, body }, options);
  }

  /** Fails with 409 unless the object's resourceVersion is still current. */
  replace(resource: Resource, object: KubeObject, options?: WriteOptions): Promise<KubeObject> {
    return this.#write({ method: 'PUT', path: pathOf(resource, object.metadata), body: object }, options);
  }

  /** A wrong `metadata.uid` in the patch gives 422, a stale `metadata.resourceVersion` 409. */
  async mergePatch(resource: Resource, address: Address, patch: object, options?: WriteOptions): Promise<KubeObject> {
    const headers = { 'content-type': 'application/merge-patch+json' };
    const isMetadata = Object.keys(patch).every((field) => field === 'metadata');
    const through = isMetadata ? await this.discovery.storedVersion(resource) : resource;
    return this.#write({ method: 'PATCH', path: pathOf(through, address), headers, body: patch }, options);
  }

  /** A `test` operation that fails gives 422. */
  async jsonPatch(
    resource: Resource,
    address: Address,
    patch: readonly JsonPatchOperation[],
    options?: WriteOptions,
  ): Promise<KubeObject> {
    const headers = { 'content-type': 'application/json-patch+json' };
    const isMetadata = patch.every(({ path }) => path.startsWith('/metadata/'));
    const through = isMetadata ? await this.discovery.storedVersion(resource) : resource;
    return this.#write({ method: 'PATCH', path: pathOf(through, address), headers, body: patch }, options);
  }

  /** False if there was no such object. A failed precondition gives 409. */
  async delete(resource: Resource, address: Address, options: DeleteOptions = {}): Promise<boolean> {
    const path = pathOf(await this.discovery.storedVersion(resource), address);
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', ...options };
    return (await unless([404], this.request({ method: 'DELETE', path, body }))) !== undefined;
  }

  /** Not `AbortSignal.any`, which in Node 20 leaves an entry on a long-lived signal for each call. */
  async #fenced<T>(use: (signal: AbortSignal | undefined) => Promise<T>): Promise<T> {
    if (this.#signals.length <= 1) return use(this.#signals[0]);
    const any = new AbortController();
    const abort = (): void => any.abort();
    for (const signal of this.#signals) {
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
    }
    try {
      return await use(any.signal);
    } finally {
      for (const signal of this.#signals) signal.removeEventListener('abort', abort);
    }
  }

  async #write(request: Request, options: WriteOptions = {}): Promise<KubeObject> {
    const { subresource, dryRun, fieldManager = FIELD_MANAGER } = options;
    const path = subresource ? `${request.path}/${subresource}` : request.path;
    const query = { fieldManager, dryRun: dryRun ? 'All' : undefined };
    return (await this.request({ ...request, path, query })).body as KubeObject;
  }
}

export function pathOf(resource: Resource, { namespace, name }: Address): string {
  if (!isPathSegment(name)) throw new Error(`${JSON.stringify(name)} cannot be the name of a ${resource.kind}`);
  return `${collectionPath(resource, namespace)}/${encodeURIComponent(name)}`;
}

export function collectionPath({ apiVersion, plural, namespaced }: Resource, namespace: string | undefined): string {
  const scope = namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${groupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}${scope}/${plural}`;
}

/** Names come from users' fields. One that would address something else is no object's name. */
export function isPathSegment(name: string): boolean {
  return name !== '' && name !== '.' && name !== '..' && !/[/%]/.test(name);
}

function accept({ metadataOnly }: ReadOptions, as: string): Record<string, string> {
  return metadataOnly ? { accept: `application/json;as=${as};g=meta.k8s.io;v=v1,application/json` } : {};
}

/** Items of built-in lists have no kind, and metadata-only answers have a kind of their own. */
function withKind({ apiVersion, kind }: Resource, parsed: unknown): KubeObject {
  return Object.assign(parsed as KubeObject, { apiVersion, kind });
}
