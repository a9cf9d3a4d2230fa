import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { KubeClient } from '../kube/client.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import { describeObject, identityKey, type Identity } from '../kube/objects.ts';
import { EVENTS } from '../kube/resources.ts';
import { timestamp } from '../kube/time.ts';
import { plainText } from './text.ts';

interface Allowance {
  readonly burst: number;
  readonly refillMs: number;
}

interface Pending {
  readonly about: Identity;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  readonly at: number;
}

/** The limit of `events.k8s.io/v1`, through which the same Event can be read. */
const MAX_MESSAGE_BYTES = 1024;

/** Covers the API server reviewing one request twice, and the quick retries of a controller. */
const REPEAT_MS = 60_000;

/** Room for the whole story of one deletion, then little: a controller that retries for ever must not fill etcd. */
const PER_OBJECT: Allowance = { burst: 10, refillMs: 30_000 };

/** Room for a few hundred objects deleted together, then client-go's default of 5 requests a second. */
const OVERALL: Allowance = { burst: 500, refillMs: 200 };

/** Events must leave the API server's seats to the reads that decisions wait for. */
const MAX_IN_FLIGHT = 4;

/** Kubernetes Events, best effort. What is over a limit or fails is dropped: the log is the full record. */
export class Events {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #overall = new TokenBucket(OVERALL);
  /** Oldest use first. An entry costs an overall token and lapses within minutes, which bounds their number. */
  readonly #objects = new Map<string, { readonly tokens: TokenBucket; readonly sentAt: Map<string, number> }>();
  readonly #pending: Pending[] = [];
  #inFlight = 0;
  #warnedAt = -Infinity;

  constructor(client: KubeClient, log: Logger) {
    this.#client = client;
    this.#log = log;
  }

  /** False while every Event would be dropped, so that a caller need not word one. */
  get hasRoom(): boolean {
    return this.#overall.hasToken(performance.now()) && this.#pending.length < OVERALL.burst;
  }

  /** Returns at once and never throws. `kubectl describe` finds the Event only if `about` has the object's UID. */
  emit(about: Identity, type: 'Normal' | 'Warning', reason: string, message: string): void {
    if (!this.hasRoom) return;
    const now = performance.now();
    const key = about.uid ?? identityKey(about);
    const object = this.#objects.get(key) ?? { tokens: new TokenBucket(PER_OBJECT), sentAt: new Map<string, number>() };
    if (!object.tokens.hasToken(now)) return;
    const text = cut(plainText(message));
    const content = `${reason}\n${text}`;
    for (const [earlier, at] of object.sentAt) if (now - at >= REPEAT_MS) object.sentAt.delete(earlier);
    if (object.sentAt.has(content)) return;

    this.#overall.take(now);
    object.tokens.take(now);
    object.sentAt.set(content, now);
    this.#objects.delete(key);
    this.#forgetIdle(now);
    this.#objects.set(key, object);
    this.#pending.push({ about, type, reason, message: text, at: Date.now() });
    if (this.#inFlight < MAX_IN_FLIGHT) void this.#drain();
  }

  #forgetIdle(now: number): void {
    for (const [key, { tokens }] of this.#objects) {
      if (now < tokens.fullAt + REPEAT_MS) return;
      this.#objects.delete(key);
    }
  }

  async #drain(): Promise<void> {
    this.#inFlight++;
    for (let event = this.#pending.shift(); event; event = this.#pending.shift()) {
      try {
        await this.#client.create(EVENTS, toEvent(event));
      } catch (error) {
        this.#reportLoss(event, error);
      }
    }
    this.#inFlight--;
  }

  #reportLoss({ about, reason }: Pending, error: unknown): void {
    const isNamespaceGoing = hasCode(error, 404) || (hasCode(error, 403) && error.message.includes('being terminated'));
    const isNews = !isNamespaceGoing && performance.now() - this.#warnedAt >= REPEAT_MS;
    if (isNews) this.#warnedAt = performance.now();
    const details = { object: describeObject(about), reason, cause: messageOf(error) };
    this.#log[isNews ? 'warn' : 'debug'](details, 'event not written');
  }
}

/** Kept as the time at which it will be full again, so it needs no timer. */
class TokenBucket {
  fullAt = -Infinity;
  readonly #allowance: Allowance;

  constructor(allowance: Allowance) {
    this.#allowance = allowance;
  }

  hasToken(now: number): boolean {
    // Half a millisecond of slack, or rounding could cost a burst its last token.
    return this.fullAt - now < (this.#allowance.burst - 1) * this.#allowance.refillMs + 0.5;
  }

  take(now: number): void {
    this.fullAt = Math.max(this.fullAt, now) + this.#allowance.refillMs;
  }
}

function toEvent({ about, type, reason, message, at }: Pending): { metadata: object; [field: string]: unknown } {
  const { apiVersion, kind, namespace, name, uid } = about;
  return {
    metadata: { namespace: namespace || 'default', name: eventName(name, at) },
    involvedObject: { apiVersion, kind, namespace: namespace || undefined, name, uid },
    type,
    reason,
    message,
    count: 1,
    firstTimestamp: timestamp(at),
    lastTimestamp: timestamp(at),
    source: { component: 'kubehold' },
    reportingComponent: 'kubehold',
  };
}

/** A DNS subdomain, which `system:node` and a name of full length are not once a suffix is added. Sorts by time. */
function eventName(objectName: string, at: number): string {
  const words = objectName
    .slice(0, 200)
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return `${words?.join('-') ?? 'object'}.${at.toString(16)}${randomBytes(4).toString('hex')}`;
}

function cut(message: string): string {
  if (Buffer.byteLength(message) <= MAX_MESSAGE_BYTES) return message;
  // `write` stops before a character that does not fit whole.
  const buffer = Buffer.alloc(MAX_MESSAGE_BYTES - '...'.length);
  return `${buffer.toString('utf8', 0, buffer.write(message))}...`;
}
