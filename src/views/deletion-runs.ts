import { readWithRevision, type ObjectAtRevision } from '../kube/bookmark-barrier.ts';
import { kindKey, type Identity } from '../kube/objects.ts';
import type { Query } from '../policy/projection.ts';
import type { LiveReads, ScopeReader } from './live-reads.ts';
import type { Rows } from './row-table.ts';

/** Deletions further apart than this are not one run, and what was read for them is dropped. */
const LONGEST_GAP_MS = 1_000;

/** A read that is quicker than this costs little more than the two that would spare it. */
const SLOW_READ_MS = 25;

/** After this many reviews whose reads were quick, only another slow one is worth checking for. */
const MOST_QUICK_REVIEWS = 3;

/** Up to this size a whole scope, which serves the rest of the run, is read in place of one label's objects. */
const SMALL_SCOPE = 2_000;

/** Revisions between which nothing was written to etcd but the objects of the run. */
interface Span {
  readonly from: number;
  readonly to: number;
}

/** The deletions of one kind that follow each other closely. */
interface Run {
  readonly scopes: Map<string, Rows>;
  readonly expiry: NodeJS.Timeout;
  last: (ObjectAtRevision & { readonly from: number }) | undefined;
  /** How many reviews have read since the last slow read. */
  quickReviews: number;
  isChecking: boolean;
}

/**
 * Lets one deletion use what was read for the one before, as in a collection delete. An API server that answers from
 * its watch cache makes a consistent LIST wait up to 100 ms after the last of its kind, however small it is.
 *
 * Every write raises etcd's revision by one. If it has risen by one since the last review's reads, and the object of
 * that review has changed or gone, then no referrer was written. Any other write, to any kind, means reading again.
 */
export class DeletionRuns {
  readonly #reads: LiveReads;
  readonly #runs = new Map<string, Run>();

  constructor(reads: LiveReads) {
    this.#reads = reads;
  }

  /** For one review of this object. Its answers are as new as those of a read begun after this call. */
  readerFor(target: Identity): ScopeReader {
    let span: Promise<Span | undefined> | undefined;
    let joined: Run | undefined;
    const fresh = new Map<string, Rows>();
    let reading = 0;
    return async (query) => {
      const isByName = query.narrowing && query.narrowing.label === undefined;
      if (isByName || kindKey(query.projection.kind) === kindKey(target)) return this.#reads.scope(query);
      const run = (joined ??= this.#join(target));
      const quiet = await (span ??=
        run.quickReviews < MOST_QUICK_REVIEWS ? this.#check(run, target) : Promise.resolve(undefined));
      const key = `${query.projection.id} ${query.namespace ?? ''}`;
      const earlier = run.scopes.get(key);
      // The upper bound rules out a kind that is kept in an etcd of its own.
      const { revision = NaN } = earlier ?? {};
      if (earlier && quiet && quiet.from <= revision && revision <= quiet.to) return earlier;

      const began = performance.now();
      if (reading++ === 0) run.quickReviews++;
      const rows = await this.#reads.scope(quiet && quiet.from < quiet.to ? this.#widened(query) : query);
      if (performance.now() - began >= SLOW_READ_MS) run.quickReviews = 0;
      if (rows.revision !== undefined) fresh.set(key, rows);
      // What others wrote while the reads waited is in their answers, so the next span may begin after it.
      if (--reading === 0 && quiet && (await this.#check(run, target)))
        for (const each of fresh) run.scopes.set(...each);
      this.#join(target);
      return rows;
    };
  }

  #join(target: Identity): Run {
    const key = kindKey(target);
    const run = this.#runs.get(key) ?? {
      scopes: new Map<string, Rows>(),
      expiry: setTimeout(() => this.#runs.delete(key), LONGEST_GAP_MS).unref(),
      last: undefined,
      quickReviews: MOST_QUICK_REVIEWS,
      isChecking: false,
    };
    this.#runs.set(key, run);
    run.expiry.refresh();
    return run;
  }

  /** Undefined if it cannot be checked. Reviews side by side share their reads instead. */
  async #check(run: Run, target: Identity): Promise<Span | undefined> {
    if (run.isChecking) return undefined;
    const { client, discovery } = this.#reads.source;
    const { last } = run;
    run.isChecking = true;
    try {
      const resource = await discovery.resolve(target);
      if (!resource) return undefined;
      const [own, previous] = await Promise.all([
        readWithRevision(client, resource, target),
        last?.object && readWithRevision(client, resource, last.object.metadata),
      ]);
      const writes = previous?.object?.metadata.resourceVersion === last?.object?.metadata.resourceVersion ? 0 : 1;
      const isQuiet = last && previous?.revision === own.revision && own.revision === last.revision + writes;
      run.last = { ...own, from: isQuiet ? last.from : own.revision };
      if (!isQuiet) run.scopes.clear();
      return { from: run.last.from, to: own.revision };
    } catch {
      // The scopes are then read, which reports whatever is wrong.
      return undefined;
    } finally {
      run.isChecking = false;
    }
  }

  #widened(query: Query): Query {
    const size = this.#reads.source.hints?.table(query.projection)?.size(query.namespace) ?? Infinity;
    return size <= SMALL_SCOPE ? { ...query, narrowing: undefined } : query;
  }
}
