import type { Address } from '../kube/objects.ts';
import type { Query, Row } from '../policy/projection.ts';

/** The rows of one projection, by address and by key. */
export class RowTable {
  /** By namespace, then name, so that no row needs a key string of its own. */
  readonly #byAddress = new Map<string, Map<string, Row>>();
  /** Most keys have one row, and a Set costs more than the row. */
  readonly #byKey = new Map<string, Row | Set<Row>>();

  constructor(rows: Iterable<Row> = []) {
    for (const row of rows) this.put(row);
  }

  get({ namespace = '', name }: Address): Row | undefined {
    return this.#byAddress.get(namespace)?.get(name);
  }

  *rows(): Generator<Row> {
    for (const rows of this.#byAddress.values()) yield* rows.values();
  }

  find(query: Query): Row[] {
    const found = new Set<Row>();
    for (const key of query.keys) {
      const rows = this.#byKey.get(key);
      if (!rows) continue;
      for (const row of rows instanceof Set ? rows : [rows]) {
        if (query.pick(row)) found.add(row);
      }
    }
    return [...found];
  }

  /** Returns the row that it replaces. */
  put(row: Row): Row | undefined {
    const before = this.remove(row);
    const { namespace = '', name } = row;
    const siblings = this.#byAddress.get(namespace) ?? new Map<string, Row>();
    this.#byAddress.set(namespace, siblings.set(name, row));
    for (const { key } of row.links) {
      const rows = this.#byKey.get(key);
      if (rows instanceof Set) rows.add(row);
      else this.#byKey.set(key, rows ? new Set([rows, row]) : row);
    }
    return before;
  }

  /** Returns the row that was there. */
  remove({ namespace = '', name }: Address): Row | undefined {
    const siblings = this.#byAddress.get(namespace);
    const row = siblings?.get(name);
    if (!siblings || !row) return undefined;
    siblings.delete(name);
    if (siblings.size === 0) this.#byAddress.delete(namespace);
    for (const { key } of row.links) {
      const rows = this.#byKey.get(key);
      if (rows instanceof Set) rows.delete(row);
      if (!(rows instanceof Set) || rows.size === 0) this.#byKey.delete(key);
    }
    return row;
  }
}
