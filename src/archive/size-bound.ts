import { randomBytes } from 'node:crypto';
import pMap from 'p-map';
import { ListWatch, type WatchContext } from '../kube/list-watch.ts';
import { Listeners } from '../kube/listeners.ts';
import type { KubeObject } from '../kube/objects.ts';
import { SECRETS } from '../kube/resources.ts';
import { SharedReads } from '../kube/shared-reads.ts';
import { pause } from '../kube/time.ts';
import { DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import { planEviction, type Demand, type Marks } from './eviction.ts';
import { bytesOf, isReadable, parseStored, type Stored } from './format.ts';
import type { ArchiveSecrets } from './secrets.ts';
import { REMOVALS_AT_ONCE, removeWithParts, survey, type Summary } from './survey.ts';

/** The rest is for what other replicas have written, and this one's watch has not shown yet. */
const FULL = 0.9;
/** From here on, room is made in the background, so that a review seldom waits for it. */
const CROWDED = 0.85;
const ROOMY = 0.8;

/** Between background evictions, which may find nothing that they can take. */
const EVICTION_PAUSE_MS = 10_000;

/** How long the API server waits for a webhook by default. The sweep allows far longer, since it is not short of room. */
const REFUSED_AFTER_MS = 10_000;

export interface SizeBoundOptions {
  readonly maxBytes: number;
  readonly onEvicted: () => void;
}

/**
 * Keeps the archive within its size. Each replica holds one number, which is never too low except by the lag of its
 * watch: the last count, plus its own writes as they begin, plus the others' as they are seen. Any replica may evict.
 * Two that do so at once choose the same copies.
 */
export class SizeBound {
  readonly writer = randomBytes(4).toString('hex');
  readonly maxBytes: number;
  readonly #secrets: ArchiveSecrets;
  readonly #onEvicted: () => void;
  readonly #marks: Marks;
  readonly #watch: ListWatch;
  readonly #background: WorkQueue;
  readonly #evictions = new SharedReads<ReadonlySet<Demand>, Demand | undefined>();
  readonly #listeners = new Listeners<[Stored]>();
  /** Told of every Secret that any replica writes. */
  readonly onStored = this.#listeners.add;
  #bytes = 0;
  #bytesInFlight = 0;
  /** While a list is under way: what `#bytes` will be after it. */
  #recount: number | undefined;

  constructor(context: WatchContext, secrets: ArchiveSecrets, { maxBytes, onEvicted }: SizeBoundOptions) {
    const { signal } = context;
    this.maxBytes = maxBytes;
    this.#secrets = secrets;
    this.#onEvicted = onEvicted;
    this.#marks = { full: maxBytes * FULL, roomy: maxBytes * ROOMY };
    const reconcile = async (): Promise<Outcome> => {
      if (!this.#isCrowded()) return DONE;
      await this.#makeRoom(undefined);
      await pause(EVICTION_PAUSE_MS, signal);
      return DONE;
    };
    this.#background = new WorkQueue({ ...context, name: 'archive-eviction', reconcile });
    this.#watch = new ListWatch(context, SECRETS, secrets.selecting(), {
      beginList: () => (this.#recount = this.#bytesInFlight),
      put: (secret) => this.#observe(secret),
      endList: () => {
        this.#bytes = this.#recount ?? 0;
        this.#recount = undefined;
        if (this.#isCrowded()) this.#background.add();
      },
      remove: (secret) => (this.#bytes -= bytesOf(parseStored(secret))),
    });
    void this.#watch.run();
  }

  /** A Secret that was replaced counts twice until the next list. */
  get bytes(): number {
    return this.#bytes;
  }

  /** Runs `write` once there is room for it. Throws if there is none by the deadline, a time of `performance.now()`. */
  async within(demand: Demand, deadline: number, write: () => Promise<void>): Promise<void> {
    const { bytes } = demand;
    const { full } = this.#marks;
    if (bytes > full) throw new Error(`its copy of ${bytes} bytes is too large for the archive (--archive-size)`);
    if (!this.#watch.live) await this.#watch.relist();
    while (this.#bytes + bytes > full) {
      if (performance.now() > deadline) throw new Error('no room was made in the archive in time');
      if ((await this.#makeRoom(demand)).has(demand)) {
        throw new Error("the archive is full (--archive-size), and only other namespaces' copies could make room");
      }
    }
    this.#bytes += bytes;
    if (this.#recount !== undefined) this.#recount += bytes;
    this.#bytesInFlight += bytes;
    try {
      await write();
    } finally {
      this.#bytesInFlight -= bytes;
      if (this.#isCrowded()) this.#background.add();
    }
  }

  #isCrowded(): boolean {
    return this.#bytes > this.maxBytes * CROWDED;
  }

  #observe(object: KubeObject): void {
    const secret = parseStored(object);
    if (this.#recount !== undefined) this.#recount += bytesOf(secret);
    else if (!isReadable(secret) || secret.index.writer !== this.writer) this.#bytes += bytesOf(secret);
    if (isReadable(secret)) this.#listeners.emit(secret);
  }

  /** Gives the demands that cannot be met. */
  #makeRoom(demand: Demand | undefined): Promise<ReadonlySet<Demand>> {
    return this.#evictions.read('', (waiting) => this.#evict(waiting.filter((each) => each !== undefined)), demand);
  }

  async #evict(demands: readonly Demand[]): Promise<ReadonlySet<Demand>> {
    const settledUpTo = Date.now() - REFUSED_AFTER_MS;
    const surveyed = await survey(
      this.#secrets,
      ({ at, contents }) => contents !== undefined && Date.parse(at) <= settledUpTo,
    );
    const waste = undeletedContainers(surveyed.secrets, settledUpTo);
    // Whoever still lacks room after the waste has gone asks again.
    const plan = waste.length > 0 ? undefined : planEviction(surveyed, demands, this.#marks, Date.now());
    const remove = async (victim: Summary): Promise<void> => {
      if ((await removeWithParts(this.#secrets, victim)) && plan) this.#onEvicted();
    };
    await pMap(plan?.victims ?? waste, remove, { concurrency: REMOVALS_AT_ONCE });
    await this.#watch.relist();
    return plan?.refused ?? new Set();
  }
}

/**
 * The copies of namespaces and CRDs whose deletion was refused, and of their contents. When a budget stops the deletion
 * of every namespace, these are most of the archive, and must not push out the few that went.
 */
function undeletedContainers(secrets: readonly Summary[], settledUpTo: number): Summary[] {
  const names = new Set(
    secrets.flatMap(({ name, object, contents = [] }) => (object === 'alive' ? [name, ...contents] : [])),
  );
  // A new review of the same deletion writes its contents again, under the same names, before its copy.
  return secrets.filter(({ name, at }) => names.has(name) && at <= settledUpTo);
}
