import { ListWatch, type WatchContext } from '../kube/list-watch.ts';
import { Listeners } from '../kube/listeners.ts';
import { qualifiedPlural, type KubeObject, type Resource } from '../kube/objects.ts';
import { rowOf, tableIdOf, type Projection, type Row } from '../policy/projection.ts';
import type { IndexedRows } from './caught-up-index.ts';
import { RowTable } from './row-table.ts';
import { topics } from './wakeups.ts';

export interface IndexSpec {
  readonly resource: Resource;
  readonly projection: Projection;
}

/** Most writes change nothing that a row says. It is then updated in place, so that even a whole list leaves no garbage. */
interface IndexedRow extends Row {
  resourceVersion: string;
  /** The number of the last list that had begun when the object was seen. */
  listing: number;
}

/** Anybody's Usage can name a new label, so listing a kind for that may take only this share of the time. */
const RELISTING_SHARE = 0.1;

/** One watch, feeding a table for each projection of its kind. */
class KindIndex {
  readonly watch: ListWatch;
  readonly tables = new Map<string, { readonly projection: Projection; readonly table: RowTable<IndexedRow> }>();
  /** Resolves once the first list has succeeded or failed. */
  readonly attempted: Promise<void>;
  /** From when the kind may be listed again for the sake of a label. */
  restsUntil = Infinity;
  readonly #announce: (topic: string) => void;
  #listing = 0;
  #hasListed = false;

  constructor(
    context: WatchContext,
    resource: Resource,
    projections: Projection[],
    announce: (topic: string) => void,
    onDeleted: (object: KubeObject) => void,
  ) {
    this.#announce = announce;
    for (const projection of projections) this.tables.set(tableIdOf(projection), { projection, table: new RowTable() });
    const metadataOnly = projections.every((projection) => projection.metadataOnly);
    this.watch = new ListWatch(
      context,
      resource,
      { metadataOnly },
      {
        beginList: () => this.#listing++,
        put: (object) => this.#put(object),
        endList: () => this.#sweep(),
        forgetVersions: () => {
          for (const { table } of this.tables.values()) for (const row of table.rows()) row.resourceVersion = '';
        },
        remove: (object) => {
          onDeleted(object);
          for (const [id, { table }] of this.tables) this.#report(id, table.remove(object.metadata), undefined);
        },
      },
    );
    const began = performance.now();
    const rest = (): void => void (this.restsUntil = began + (performance.now() - began) / RELISTING_SHARE);
    this.attempted = this.watch.relist().then(rest, rest);
    void this.watch.run();
  }

  /** The table with all of the projection's links, if there is one. */
  tableOf(projection: Projection): RowTable | undefined {
    const kept = this.tables.get(tableIdOf(projection));
    for (const key of projection.labels?.keys ?? []) if (!kept?.projection.labels?.keys.has(key)) return undefined;
    return kept?.table;
  }

  #put(object: KubeObject): void {
    for (const [id, { projection, table }] of this.tables) {
      const before = table.get(object.metadata);
      if (before) before.listing = this.#listing;
      if (before?.resourceVersion === object.metadata.resourceVersion) continue;
      const row = rowOf(projection, object);
      if (before && holdsAlike(before, row) && before.links.every(({ via }, index) => via === row.links[index]?.via)) {
        before.resourceVersion = row.resourceVersion;
      } else {
        table.put(indexed(row, this.#listing));
        this.#report(id, before, row);
      }
    }
  }

  #sweep(): void {
    for (const [id, { table }] of this.tables) {
      for (const row of table.rows()) {
        if (row.listing < this.#listing) this.#report(id, table.remove(row), undefined);
      }
    }
    // An object that came and went while the watch was broken leaves no difference to report.
    if (this.watch.live || !this.#hasListed) this.#announce(topics.everything);
    this.#hasListed = true;
  }

  #report(projectionId: string, before: Row | undefined, now: Row | undefined): void {
    if (!this.#hasListed || (before && now && holdsAlike(before, now))) return;
    const links = [...(before?.links ?? []), ...(now?.links ?? [])];
    for (const key of new Set(links.map((link) => link.key))) this.#announce(topics.key(projectionId, key));
    const namespace = (now ?? before)?.namespace;
    if (namespace && links.length > 0) this.#announce(topics.contentsOf(namespace));
  }
}

/** Spelled out, and with the links copied, because a spread object and a grown array both take far more memory. */
function indexed(
  { namespace, name, uid, resourceVersion, pendingFinalizers, links }: Row,
  listing: number,
): IndexedRow {
  const kept = links.length > 0 ? links.slice() : links;
  return { namespace, name, uid, resourceVersion, pendingFinalizers, links: kept, listing };
}

function holdsAlike(a: Row, b: Row): boolean {
  return (
    a.uid === b.uid &&
    a.pendingFinalizers?.join() === b.pendingFinalizers?.join() &&
    a.links.length === b.links.length &&
    a.links.every(
      (link, index) => link.key === b.links[index]?.key && link.selector?.digest === b.links[index].selector?.digest,
    )
  );
}

/** Identities and keys of the objects that rules refer to. It is always somewhat late, so it only gives hints. */
export class WatchedIndex {
  readonly #context: WatchContext;
  readonly #announce: (topic: string) => void;
  readonly #kinds = new Map<string, KindIndex>();
  readonly #deletions = new Listeners<[KubeObject]>();
  readonly onDeleted = this.#deletions.add;
  #byProjection = new Map<string, KindIndex>();

  constructor(context: WatchContext, announce: (topic: string) => void) {
    this.#context = context;
    this.#announce = announce;
  }

  /** Undefined if the projection is not indexed or its watch is broken. */
  table(projection: Projection): RowTable | undefined {
    const kind = this.#byProjection.get(tableIdOf(projection));
    return kind?.watch.live ? kind.tableOf(projection) : undefined;
  }

  /** As `table`, for a caller that makes up for the watch's delay. */
  indexed(projection: Projection): IndexedRows | undefined {
    const watch = this.#byProjection.get(tableIdOf(projection))?.watch;
    const table = this.table(projection);
    return watch && table && { table, version: () => watch.version };
  }

  /**
   * Indexes exactly these from now on. A kind that gains a projection or a label is listed again, as no objects were
   * kept. False if a label has to wait: call again later.
   */
  setIndexes(specs: readonly IndexSpec[]): boolean {
    const wanted = new Map<string, { resource: Resource; projections: Map<string, Projection> }>();
    for (const { resource, projection } of specs) {
      // Usages have watches of their own, so that a new one never takes the index away from a policy.
      const key = `${resource.apiVersion} ${resource.plural} ${projection.labels ? 'usages' : 'policies'}`;
      const entry = wanted.get(key) ?? { resource, projections: new Map<string, Projection>() };
      entry.projections.set(tableIdOf(projection), projection);
      wanted.set(key, entry);
    }
    let isComplete = true;
    for (const [key, kind] of this.#kinds) {
      const ids = wanted.get(key)?.projections;
      const hasLabels = [...(ids?.values() ?? [])].every((projection) => kind.tableOf(projection));
      if (
        ids &&
        [...ids.keys()].every((id) => kind.tables.has(id)) &&
        (hasLabels || performance.now() < kind.restsUntil)
      ) {
        for (const id of kind.tables.keys()) if (!ids.has(id)) kind.tables.delete(id);
        isComplete &&= hasLabels;
      } else {
        kind.watch.stop();
        this.#kinds.delete(key);
      }
    }
    this.#byProjection = new Map();
    for (const [key, { resource, projections }] of wanted) {
      const kind =
        this.#kinds.get(key) ??
        new KindIndex(this.#context, resource, [...projections.values()], this.#announce, this.#deletions.emit);
      this.#kinds.set(key, kind);
      for (const id of projections.keys()) this.#byProjection.set(id, kind);
    }
    return isComplete;
  }

  /** Drops what is kept of a CRD's objects. The next `setIndexes` lists them again. */
  forget(crdName: string): void {
    for (const [key, { watch }] of this.#kinds) {
      if (qualifiedPlural(watch.resource) !== crdName) continue;
      watch.stop();
      this.#kinds.delete(key);
    }
  }

  /** Resolves once every kind has been listed, or has failed to be. */
  async attempted(): Promise<void> {
    await Promise.all([...this.#kinds.values()].map((kind) => kind.attempted));
  }
}
