import { Counter, Gauge, Registry, type Metric } from 'prom-client';

const VERDICTS = ['allowed', 'refused', 'undecided', 'warned', 'overridden'] as const;
const ROUTES = ['validate', 'mutate'] as const;
const REVIEW_OUTCOMES = ['answered', 'malformed', 'too_large', 'overloaded'] as const;
const REPLAY_OUTCOMES = ['deleted', 'failed', 'expired', 'void', 'cancelled'] as const;
const CLEANUP_OUTCOMES = ['released', 'gave_up', 'failed'] as const;

/** From a decision made in memory up to the 10 s after which the API server stops waiting. In seconds. */
const DURATION_BOUNDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, Infinity];

/** Read at each scrape. The metrics of a source that nobody has registered have no samples. */
export interface Sources {
  /** When each queued deletion was queued, in milliseconds since the epoch. */
  readonly queuedSince: () => Iterable<number>;
  /** When the deletion began, for each object that waits for one of Kubehold's cleanups. */
  readonly terminatingSince: () => Iterable<number>;
  readonly watches: () => Iterable<{ readonly resource: string; readonly live: boolean }>;
  readonly certificateExpiresAt: () => number;
  readonly rules: () => Iterable<{ readonly kind: string; readonly ready: boolean }>;
  readonly waitingReviews: () => number;
}

interface Sample {
  readonly labels: Readonly<Record<string, string | number>>;
  readonly value: number;
  readonly metricName?: string;
}

/**
 * Everything at `/metrics`. Counts are plain numbers that prom-client sees only at a scrape, because its own `inc` and
 * `observe` validate and hash their labels on each call. Every counter starts at 0, so that `increase` sees the first.
 */
export class Metrics {
  readonly contentType: string;
  readonly #registry = new Registry();
  readonly #decisions = tableOf(VERDICTS, () => ({ seconds: 0, buckets: new Float64Array(DURATION_BOUNDS.length) }));
  readonly #reviews = tableOf(ROUTES, () => tableOf(REVIEW_OUTCOMES, () => 0));
  readonly #replays = tableOf(REPLAY_OUTCOMES, () => 0);
  readonly #cleanups = tableOf(CLEANUP_OUTCOMES, () => 0);
  #sources: Partial<Sources> = {};
  #leading = false;

  constructor() {
    this.contentType = this.#registry.contentType;
    this.#registerCounts();
    this.#registerStates();
    this.#registerProcess();
  }

  decision(verdict: (typeof VERDICTS)[number], seconds: number): void {
    const tally = this.#decisions[verdict];
    let index = 0;
    while (seconds > (DURATION_BOUNDS[index] ?? Infinity)) index++;
    tally.buckets[index] = (tally.buckets[index] ?? 0) + 1;
    tally.seconds += seconds;
  }

  review(route: (typeof ROUTES)[number], outcome: (typeof REVIEW_OUTCOMES)[number]): void {
    this.#reviews[route][outcome]++;
  }

  replay(outcome: (typeof REPLAY_OUTCOMES)[number]): void {
    this.#replays[outcome]++;
  }

  cleanup(outcome: (typeof CLEANUP_OUTCOMES)[number]): void {
    this.#cleanups[outcome]++;
  }

  setLeader(leading: boolean): void {
    this.#leading = leading;
  }

  /** A source replaces the earlier one of its name; `undefined` withdraws it, as at the end of a term. */
  observe(sources: Partial<Sources>): void {
    this.#sources = { ...this.#sources, ...sources };
  }

  render(): Promise<string> {
    return this.#registry.metrics();
  }

  #registerCounts(): void {
    this.#counter('kubehold_decisions_total', 'Deletions judged, by verdict.', ['verdict'], () =>
      VERDICTS.map((verdict) => ({ labels: { verdict }, value: sum(this.#decisions[verdict].buckets) })),
    );
    this.#counter('kubehold_reviews_total', 'Admission requests received.', ['route', 'outcome'], () =>
      ROUTES.flatMap((route) => byOutcome(this.#reviews[route], { route })),
    );
    this.#counter('kubehold_replays_total', 'Queued deletions that ended, and failed attempts.', ['outcome'], () =>
      byOutcome(this.#replays),
    );
    this.#counter('kubehold_cleanups_total', 'Cleanups that ended, and failed attempts.', ['outcome'], () =>
      byOutcome(this.#cleanups),
    );

    // prom-client's Histogram cannot be given its counts, but a Registry takes whatever has this `get`.
    const name = 'kubehold_decision_duration_seconds';
    const histogram = { name, help: 'Time taken to judge a deletion.', type: 'histogram' };
    const get = (): object => ({ ...histogram, values: this.#durations(name) });
    this.#registry.registerMetric({ ...histogram, get } as unknown as Metric);
  }

  #durations(name: string): Sample[] {
    return VERDICTS.flatMap((verdict) => {
      const { buckets, seconds } = this.#decisions[verdict];
      return [
        ...DURATION_BOUNDS.map((bound, index) => ({
          metricName: `${name}_bucket`,
          labels: { verdict, le: bound === Infinity ? '+Inf' : bound },
          value: sum(buckets.subarray(0, index + 1)),
        })),
        { metricName: `${name}_sum`, labels: { verdict }, value: seconds },
        { metricName: `${name}_count`, labels: { verdict }, value: sum(buckets) },
      ];
    });
  }

  #registerStates(): void {
    this.#single('kubehold_leader', '1 on the replica that runs the controllers.', () => Number(this.#leading));
    this.#single('kubehold_waiting_reviews', 'Reviews that have not been answered yet.', () =>
      this.#sources.waitingReviews?.(),
    );
    this.#single('kubehold_queued_deletions', 'Refused deletions that wait to be replayed.', () =>
      countOf(this.#sources.queuedSince?.()),
    );
    this.#single('kubehold_oldest_queued_deletion_age_seconds', 'Age of the oldest queued deletion, or 0.', () =>
      oldestAge(this.#sources.queuedSince?.()),
    );
    this.#single('kubehold_terminating_objects', 'Terminating objects that wait for a cleanup.', () =>
      countOf(this.#sources.terminatingSince?.()),
    );
    this.#single('kubehold_oldest_terminating_object_age_seconds', 'The longest wait for a cleanup, or 0.', () =>
      oldestAge(this.#sources.terminatingSince?.()),
    );
    this.#single('kubehold_certificate_expiry_timestamp_seconds', 'When the serving certificate expires.', () => {
      const expiresAt = this.#sources.certificateExpiresAt?.();
      return expiresAt === undefined ? undefined : expiresAt / 1000;
    });
    this.#gauge('kubehold_watches', 'Watches on the API server, by health.', ['resource', 'live'], () =>
      Array.from(this.#sources.watches?.() ?? []).flatMap(({ resource, live }) => either({ resource }, 'live', live)),
    );
    this.#gauge('kubehold_rules', 'Policies and Usages, by their Ready condition.', ['kind', 'ready'], () =>
      Array.from(this.#sources.rules?.() ?? []).flatMap(({ kind, ready }) => either({ kind }, 'ready', ready)),
    );
  }

  /** Not prom-client's default metrics: they sample the event loop every 10 ms, even when nothing happens. */
  #registerProcess(): void {
    this.#counter('process_cpu_seconds_total', 'User and system CPU time spent.', [], () => {
      const { user, system } = process.cpuUsage();
      return [{ labels: {}, value: (user + system) / 1e6 }];
    });
    this.#single('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss());
    this.#single('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', () => process.memoryUsage().heapUsed);
    this.#single('process_start_time_seconds', 'When the process started.', () => performance.timeOrigin / 1000);
  }

  #counter(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    const collect = (): void => refill(counter, read());
    const counter: Counter = new Counter({ name, help, labelNames, registers: [this.#registry], collect });
  }

  #gauge(name: string, help: string, labelNames: string[], read: () => Sample[]): void {
    const collect = (): void => refill(gauge, read());
    const gauge: Gauge = new Gauge({ name, help, labelNames, registers: [this.#registry], collect });
  }

  #single(name: string, help: string, read: () => number | undefined): void {
    this.#gauge(name, help, [], () => {
      const value = read();
      return value === undefined ? [] : [{ labels: {}, value }];
    });
  }
}

/** Samples with the same labels add up. */
function refill(metric: Counter | Gauge, samples: readonly Sample[]): void {
  metric.reset();
  // A metric without labels is reset to a sample of 0, which would read as "expired in 1970".
  metric.remove({});
  for (const { labels, value } of samples) metric.inc(labels, value);
}

function tableOf<Key extends string, Value>(keys: readonly Key[], initial: () => Value): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, initial()])) as Record<Key, Value>;
}

function byOutcome(counts: Readonly<Record<string, number>>, labels: Sample['labels'] = {}): Sample[] {
  return Object.entries(counts).map(([outcome, value]) => ({ labels: { ...labels, outcome }, value }));
}

/** Both series, so that a recovery shows as 0 and not as a gap. */
function either(labels: Sample['labels'], flag: string, actual: boolean): Sample[] {
  return [true, false].map((state) => ({ labels: { ...labels, [flag]: String(state) }, value: +(state === actual) }));
}

function sum(values: Float64Array): number {
  return values.reduce((total, value) => total + value, 0);
}

function countOf(times: Iterable<number> | undefined): number | undefined {
  return times && Array.from(times).length;
}

function oldestAge(times: Iterable<number> | undefined): number | undefined {
  if (!times) return undefined;
  const now = Date.now();
  let oldest = now;
  for (const time of times) if (time < oldest) oldest = time;
  return (now - oldest) / 1000;
}
