import type { Address } from '../kube/objects.ts';
import { keysToIndex, type Query, type Row } from '../policy/projection.ts';

/** What a read of a scope gives. */
export interface Rows {
  /** Set if nothing of the scope was left out: etcd's revision, which the rows are no older than. */
  readonly revision?: number;
  readonly find: (query: Query) => Row[];
}

/** The rows of one projection, by address and by key. */
export class RowTable<R extends Row = Row> {
  /** By namespace, then name, so that no row needs a key string of its own. */
  readonly #byAddress = new Map<string, Map<string, R>>();
  /** Most keys have one row, and a Set costs more than the row. */
  readonly #byKey = new Map<string, R | Set<R>>();
  readonly #rowsWith = (key: string): number => {
    const rows = this.#byKey.get(key);
    return rows instanceof Set ? rows.size : Number(rows !== undefined);
  };

  constructor(rows: Iterable<R> = []) {
    for (const row of rows) this.put(row);
  }

  get({ namespace = '', name }: Address): R | undefined {
    return this.#byAddress.get(namespace)?.get(name);
  }

  /** How many rows each namespace has. Cluster-scoped objects are under ''. */
  *sizes(): Generator<readonly [namespace: string, rows: number]> {
    for (const [namespace, rows] of this.#byAddress) yield [namespace, rows.size];
  }

  /** How many rows a LIST in this namespace, or in all, goes through. */
  size(namespace: string | undefined): number {
    if (namespace) return (this.#byAddress.get(namespace) ?? this.#byAddress.get(''))?.size ?? 0;
    let size = 0;
    for (const rows of this.#byAddress.values()) size += rows.size;
    return size;
  }

  *rows(): Generator<R> {
    for (const rows of this.#byAddress.values()) yield* rows.values();
  }

  find(query: Query): R[] {
    const candidates = new Set<R>();
    for (const key of query.fewestKeys?.(this.#rowsWith) ?? query.keys) {
      const rows = this.#byKey.get(key);
      if (!rows) continue;
      for (const row of rows instanceof Set ? rows : [rows]) candidates.add(row);
    }
    return [...candidates].filter((row) => query.pick(row));
  }

  /** Returns the row that it replaces. */
  put(row: R): R | undefined {
    const before = this.remove(row);
    const { namespace = '', name } = row;
    const siblings = this.#byAddress.get(namespace) ?? new Map<string, R>();
    this.#byAddress.set(namespace, siblings.set(name, row));
    for (const key of keysToIndex(row, this.#rowsWith)) {
      const rows = this.#byKey.get(key);
      if (rows instanceof Set) rows.add(row);
      else this.#byKey.set(key, rows ? new Set([rows, row]) : row);
    }
    return before;
  }

  /** Returns the row that was there. */
  remove({ namespace = '', name }: Address): R | undefined {
    const siblings = this.#byAddress.get(namespace);
    const row = siblings?.get(name);
    if (!siblings || !row) return undefined;
    siblings.delete(name);
    if (siblings.size === 0) this.#byAddress.delete(namespace);
    for (const { key } of row.links) {
      const rows = this.#byKey.get(key);
      if (rows instanceof Set) rows.delete(row);
      if (rows instanceof Set ? rows.size === 0 : rows === row) this.#byKey.delete(key);
    }
    return row;
  }
}
