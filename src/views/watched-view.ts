import type { Query, Row } from '../policy/projection.ts';
import type { Hints, LiveReads } from './live-reads.ts';
import { LiveView, subscribeToQuery, type ViewOptions } from './live-view.ts';
import { topics } from './wakeups.ts';

/** The cluster as the watches last saw it. It reads live only what they do not cover, or while one is broken. */
export class WatchedView extends LiveView {
  readonly #hints: Hints;
  readonly #options: ViewOptions;

  constructor(reads: LiveReads, hints: Hints, options: ViewOptions = {}) {
    super(reads, options);
    this.#hints = hints;
    this.#options = options;
  }

  override find(query: Query, enough?: (row: Row) => boolean): Promise<readonly Row[]> {
    const table = this.#hints.table(query.projection);
    if (!table) return super.find(query, enough);
    subscribeToQuery(this.#options, query);
    return Promise.resolve(table.find(query));
  }

  override namespaceLabels(name: string): Promise<Readonly<Record<string, string>>> {
    const namespace = this.#hints.namespace(name);
    if (!namespace) return super.namespaceLabels(name);
    this.#options.subscribe?.(topics.namespace(name));
    return Promise.resolve(namespace.labels);
  }
}
