import type { ListOptions, ReadOptions } from '../kube/client.ts';
import { groupOf, isTerminating, type Address, type Kind, type KubeObject, type Resource } from '../kube/objects.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { before } from '../kube/time.ts';
import { isFailure, rowOf, tableIdOf, type Query, type Row } from '../policy/projection.ts';
import type { WantedKind } from '../policy/selection.ts';
import { expandWildcard } from '../policy/target-set.ts';
import { listReadKey, objectReadKey, scopeReadKey, type LiveReads, type ScopeReader } from './live-reads.ts';
import { Neighbours } from './neighbours.ts';
import { RowTable, type Rows } from './row-table.ts';
import type { View } from './view.ts';
import { topics } from './wakeups.ts';

export interface ViewOptions {
  /** On the clock of `performance.now()`. A read that is not back by then throws. */
  readonly deadline?: number;
  /** Told, before each read, the topics that would announce a different answer. */
  readonly subscribe?: (topic: string) => void;
}

/**
 * The cluster as it is: every answer comes from a read that began after this view was made.
 * Make one for each question. It remembers its reads, so asking twice is free.
 */
export class LiveView implements View {
  readonly #reads: LiveReads;
  readonly #options: ViewOptions;
  readonly #remembered = new Map<string, Promise<unknown>>();
  readonly #readScope: ScopeReader | undefined;
  #neighbours: Neighbours | undefined;

  constructor(reads: LiveReads, options: ViewOptions = {}, readScope?: ScopeReader) {
    this.#reads = reads;
    this.#readScope = readScope;
    this.#options = options;
  }

  resource(kind: WantedKind, options: ReadOptions = {}): Promise<Resource | undefined> {
    const key = `resource ${kind.apiVersion} ${kind.kind} ${Boolean(options.metadataOnly || kind.ifServed)}`;
    return this.#once(key, () => this.#reads.resource(kind, options));
  }

  expand(wildcard: Kind): Promise<readonly Resource[]> {
    const read = async (): Promise<Resource[]> =>
      expandWildcard(wildcard, await this.#reads.source.discovery.refresh(groupOf(wildcard.apiVersion)));
    return this.#once(`expand ${wildcard.apiVersion}`, read);
  }

  async find(query: Query, enough?: (row: Row) => boolean): Promise<readonly Row[]> {
    subscribeToQuery(this.#options, query);
    const confirmed = enough && (await this.#confirmHint(query, enough));
    if (confirmed) return confirmed;
    const key = `scope ${scopeReadKey(query)} ${JSON.stringify(query.narrowing?.values)}`;
    return (await this.#once(key, () => this.#scope(query))).find(query);
  }

  get(resource: Resource, address: Address, options: ReadOptions = {}): Promise<KubeObject | undefined> {
    return this.#once(`get ${objectReadKey(resource, address, options)}`, async () => {
      const listed = options.metadataOnly ? await this.#neighboursOf(resource, address.namespace) : undefined;
      return listed ? listed.get(address.name) : this.#reads.get(resource, address, options);
    });
  }

  list(resource: Resource, options: ListOptions): Promise<readonly KubeObject[]> {
    return this.#once(`list ${listReadKey(resource, options)}`, () => this.#reads.list(resource, options));
  }

  async namespaceLabels(name: string): Promise<Readonly<Record<string, string>>> {
    this.#options.subscribe?.(topics.namespace(name));
    return (await this.get(NAMESPACES, { name }, { metadataOnly: true }))?.metadata.labels ?? {};
  }

  async isTerminating(name: string): Promise<boolean> {
    this.#options.subscribe?.(topics.namespace(name));
    if (this.#reads.source.hints?.namespace(name)?.terminating === false) return false;
    const namespace = await this.get(NAMESPACES, { name }, { metadataOnly: true }).catch(() => undefined);
    return namespace !== undefined && isTerminating(namespace);
  }

  kubeholdMayDelete(resource: Resource, namespace: string): Promise<boolean> {
    const key = `may delete ${listReadKey(resource, { namespace })}`;
    return this.#once(key, () => this.#reads.source.kubeholdMayDelete(resource, namespace));
  }

  async #scope(query: Query): Promise<Rows> {
    const { projection, namespace, narrowing } = query;
    if (narrowing && narrowing.label === undefined && projection.metadataOnly) {
      const resource = await this.resource(projection.kind, projection);
      const listed = resource && (await this.#neighboursOf(resource, namespace));
      const objects = listed && narrowing.values.flatMap((name) => listed.get(name) ?? []);
      if (objects) return new RowTable(objects.map((object) => rowOf(projection, object)));
    }
    return this.#readScope ? this.#readScope(query) : this.#reads.scope(query);
  }

  #neighboursOf(resource: Resource, namespace: string | undefined): ReturnType<Neighbours['of']> {
    return (this.#neighbours ??= new Neighbours(this.#reads.source.client)).of(resource, namespace);
  }

  /** The index may not say that nothing matches, but it can name a match, which one GET then confirms. */
  async #confirmHint(query: Query, enough: (row: Row) => boolean): Promise<Row[] | undefined> {
    const { projection } = query;
    const settles = (row: Row): boolean => {
      const link = query.pick(row);
      return link !== undefined && !isFailure(link) && enough(row);
    };
    const hinted = this.#reads.source.hints?.table(projection)?.find(query) ?? [];
    const likely = hinted.find(settles);
    const resource = likely && (await this.resource(projection.kind, projection));
    const object = likely && resource && (await this.get(resource, likely, projection));
    const row = object && rowOf(projection, object);
    return row && settles(row) ? [row, ...hinted.filter((other) => other !== likely)] : undefined;
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    let result = this.#remembered.get(key) as Promise<T> | undefined;
    if (!result) {
      const { deadline } = this.#options;
      result = deadline === undefined ? read() : before(deadline, read());
      this.#remembered.set(key, result);
    }
    return result;
  }
}

export function subscribeToQuery({ subscribe }: ViewOptions, { projection, keys }: Query): void {
  if (subscribe) for (const key of keys) subscribe(topics.key(tableIdOf(projection), key));
}
