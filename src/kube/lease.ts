import type { Logger } from 'pino';
import { collectionPath, FIELD_MANAGER, pathOf, type KubeClient } from './client.ts';
import { hasCode, messageOf, unless } from './errors.ts';
import type { KubeObject } from './objects.ts';
import { LEASES } from './resources.ts';
import { isEarlier } from './revisions.ts';
import { pause } from './time.ts';
import type { Request } from './transport.ts';

export interface ElectionOptions {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly name: string;
  /** No two running processes may share one: whoever finds its own name in the Lease leads at once. */
  readonly identity: string;
  readonly durationMs: number;
  readonly log: Logger;
  readonly signal: AbortSignal;
  /** Called when the Lease is older than it was. It is written every few seconds, so any etcd restore shows there. */
  readonly onRewind?: () => void;
}

interface Lease extends KubeObject {
  readonly spec?: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly leaseTransitions?: number;
  };
}

/** As client-go's 10 s of 15 s. The rest is for writes still on their way and for clocks that run at other rates. */
const TERM_SHARE = 2 / 3;

/** Leaves room for two renewals that hang before a term runs out. */
const RENEWAL_SHARE = 1 / 5;

/** How long a released Lease can lie unnoticed. */
const LONGEST_POLL_MS = 1_000;

/** A release only saves the others some waiting, so it must not hold up a shutdown. */
const RELEASE_TIMEOUT_MS = 2_000;

/**
 * Campaigns until the signal aborts, and calls `lead` for each term won. `term` aborts before anybody else can take
 * the Lease. A `lead` that rejects ends its term; one that resolves does not. Never rejects.
 */
export async function leadWhileElected(
  options: ElectionOptions,
  lead: (term: AbortSignal) => Promise<void>,
): Promise<void> {
  const election = new Election(options);
  while (!options.signal.aborted) {
    const wonAt = await election.campaign();
    if (wonAt !== undefined) await election.serveTerm(wonAt, lead);
    await election.release();
    // Longer than a poll, so that after a failure here another replica gets the next turn.
    await pause(election.pollMs * 2, options.signal);
  }
}

/** All times are this process's monotonic clock. Those written in the Lease are for people, and are never compared. */
class Election {
  readonly pollMs: number;
  readonly #options: ElectionOptions;
  readonly #log: Logger;
  /** Another's claim, which stands until it has stayed the same for its whole duration. */
  #rival: { readonly version: string | undefined; readonly durationMs: number; readonly seenAt: number } | undefined;
  /** The answer to our last write, which saves a read per renewal. */
  #written: Lease | undefined;
  /** True from the moment a claim is sent, since one that fails may still have been stored. */
  #mayHold = false;
  #lastVersion: string | undefined;

  constructor(options: ElectionOptions) {
    this.#options = options;
    this.#log = options.log.child({ lease: `${options.namespace}/${options.name}`, identity: options.identity });
    this.pollMs = Math.min(LONGEST_POLL_MS, options.durationMs / 10);
  }

  /** Resolves to the time at which the winning claim was sent, or to undefined on shutdown. */
  async campaign(): Promise<number | undefined> {
    const { signal, durationMs } = this.#options;
    const limits = { signal, timeoutMs: durationMs / 3 };
    for (let failures = 0; !signal.aborted; await pause(this.pollMs, signal)) {
      try {
        const lease = await this.#read(limits);
        failures = 0;
        if (!this.#isFree(lease)) continue;
        const sentAt = performance.now();
        await this.#claim(lease, limits);
        return sentAt;
      } catch (error) {
        if (signal.aborted || hasCode(error, 409)) continue;
        this.#log[failures++ === 0 ? 'warn' : 'debug']({ cause: messageOf(error) }, 'cannot campaign for the lease');
      }
    }
    return undefined;
  }

  async serveTerm(wonAt: number, lead: (term: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.#options;
    if (signal.aborted) return;
    const term = new AbortController();
    const end = (): void => term.abort();
    signal.addEventListener('abort', end);
    this.#log.info('leading');
    const renewing = this.#renewUntilEnd(wonAt, term);
    try {
      await lead(term.signal);
    } catch (error) {
      if (!term.signal.aborted) this.#log.error({ err: error }, 'giving up the lease after a failure');
      end();
    }
    await renewing;
    signal.removeEventListener('abort', end);
    this.#log.info('no longer leading');
  }

  async release(): Promise<void> {
    if (!this.#mayHold) return;
    this.#mayHold = false;
    const limits = { signal: undefined, timeoutMs: RELEASE_TIMEOUT_MS };
    try {
      // Twice, because a renewal that we abandoned can land between the read and the write.
      for (let attempt = 0; attempt < 2; attempt++) {
        const lease = await this.#read(limits);
        if (lease?.spec?.holderIdentity !== this.#options.identity) return;
        if (await unless([409], this.#write(lease, { holderIdentity: '' }, limits))) return;
      }
    } catch (error) {
      this.#log.warn({ cause: messageOf(error) }, 'cannot release the lease; it will expire');
    }
  }

  async #renewUntilEnd(wonAt: number, term: AbortController): Promise<void> {
    const { durationMs, identity } = this.#options;
    const limits = { signal: term.signal, timeoutMs: durationMs * RENEWAL_SHARE };
    const lose = (cause: string): void => {
      this.#log.warn({ cause }, 'lost the lease');
      term.abort();
    };
    // Counted from when a claim was sent: a rival starts counting when it sees that claim, which is later.
    const endAfter = (sentAt: number): NodeJS.Timeout =>
      setTimeout(
        lose,
        Math.max(sentAt + durationMs * TERM_SHARE - performance.now(), 0),
        'it could not be renewed in time',
      );
    let deadline = endAfter(wonAt);
    let waitMs = durationMs * RENEWAL_SHARE;
    for (await pause(waitMs, term.signal); !term.signal.aborted; await pause(waitMs, term.signal)) {
      try {
        const lease = this.#written ?? (await this.#read(limits));
        if (lease && lease.spec?.holderIdentity !== identity) {
          lose(`its holder is now ${JSON.stringify(lease.spec?.holderIdentity ?? '')}`);
          break;
        }
        const sentAt = performance.now();
        await this.#claim(lease, limits);
        clearTimeout(deadline);
        deadline = endAfter(sentAt);
        waitMs = durationMs * RENEWAL_SHARE;
      } catch (error) {
        if (!term.signal.aborted) this.#log.warn({ cause: messageOf(error) }, 'cannot renew the lease');
        waitMs = this.pollMs / 2;
      }
    }
    clearTimeout(deadline);
  }

  #isFree(lease: Lease | undefined): boolean {
    const holder = lease?.spec?.holderIdentity;
    if (lease && (!holder || holder === this.#options.identity)) return true;
    // Deleting a Lease does not tell its holder, so a claim that we knew of must still be waited out.
    if (!lease && !this.#rival) return true;
    const version = lease?.metadata.resourceVersion;
    if (!this.#rival || this.#rival.version !== version) {
      const seconds = lease?.spec?.leaseDurationSeconds;
      const durationMs = seconds ? seconds * 1000 : (this.#rival?.durationMs ?? this.#options.durationMs);
      this.#rival = { version, durationMs, seenAt: performance.now() };
    }
    return performance.now() - this.#rival.seenAt >= this.#rival.durationMs;
  }

  async #claim(lease: Lease | undefined, limits: Limits): Promise<void> {
    const { identity, durationMs } = this.#options;
    const now = new Date().toISOString().replace('Z', '000Z');
    const isOurs = lease?.spec?.holderIdentity === identity;
    const takeover = { acquireTime: now, leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + 1 : 0 };
    const spec = { holderIdentity: identity, leaseDurationSeconds: Math.ceil(durationMs / 1000), renewTime: now };
    this.#mayHold = true;
    this.#written = undefined;
    this.#written = await this.#write(lease, isOurs ? spec : { ...spec, ...takeover }, limits);
    this.#rival = undefined;
  }

  async #read(limits: Limits): Promise<Lease | undefined> {
    const request = { method: 'GET', path: pathOf(LEASES, this.#options), ...limits } as const;
    const lease = (await unless([404], this.#options.client.request(request)))?.body as Lease | undefined;
    const version = lease?.metadata.resourceVersion;
    if (isEarlier(version, this.#lastVersion)) {
      this.#log.warn({ from: this.#lastVersion, to: version }, 'the lease went back, as after an etcd restore');
      this.#options.onRewind?.();
    }
    this.#lastVersion = version;
    return lease;
  }

  /** Fails with 409 unless the stored Lease is still `lease`. */
  async #write(lease: Lease | undefined, spec: object, limits: Limits): Promise<Lease> {
    const { client, namespace, name } = this.#options;
    const base = lease ?? { apiVersion: LEASES.apiVersion, kind: LEASES.kind, metadata: { namespace, name } };
    const { body } = await client.request({
      method: lease ? 'PUT' : 'POST',
      path: lease ? pathOf(LEASES, { namespace, name }) : collectionPath(LEASES, namespace),
      query: { fieldManager: FIELD_MANAGER },
      body: { ...base, spec: { ...lease?.spec, ...spec } },
      ...limits,
    });
    this.#lastVersion = (body as Lease).metadata.resourceVersion;
    return body as Lease;
  }
}

type Limits = Pick<Request, 'signal' | 'timeoutMs'>;
