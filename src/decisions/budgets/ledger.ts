import type { DeletionBudgetStatus, Trip } from '../../api/deletion-budget.ts';
import { append } from '../../kube/maps.ts';
import { timestamp } from '../../kube/time.ts';
import type { BudgetRule } from '../../policy/budget-rule.ts';
import { serviceAccountNamespace } from '../../policy/subjects.ts';
import { EVERYBODY, fingerprint, formatRows, parseRows, type Row } from './rows.ts';

type Limit = Pick<BudgetRule, 'max' | 'withinMs' | 'per' | 'enforcement'>;

/** One deletion, as a budget sees it. */
export interface Spending {
  readonly user: string;
  readonly uid: string;
  /** When its review began, in epoch milliseconds. */
  readonly began: number;
  /** The number of the webhook that is asking. */
  readonly webhook?: number | undefined;
}

export type BudgetState =
  /** `count` includes this deletion. */
  | { readonly is: 'within' | 'over'; readonly count: number }
  | { readonly is: 'tripped'; readonly at: number; readonly by: string | undefined }
  /** The ledger has no room to count it. */
  | { readonly is: 'full' }
  /** The ledger could not be read or written. */
  | { readonly is: 'unknown'; readonly why: string };

export type LedgerStatus = Pick<DeletionBudgetStatus, 'ledger' | 'tripped' | 'trippedBy' | 'highest'>;

/** Room for 10,000 requesters in one span. With a trip for each, that is 480 KB: a third of what etcd takes. */
export const MAX_ROWS = 12_000;

/** From here on a namespace's ServiceAccounts share one account, since a tenant can make any number of them. */
const CROWDED_ROWS = 11_000;

/** More deletions than an API server has under way (200 by default), each of which may be reviewed again. */
export const OBJECTS_REMEMBERED = 512;

/** Older deletions share a row for each such part of the span, and so count for up to that much longer. */
const SLICES = 32;

/** How long the API server waits for the webhooks of one request. */
const REQUEST_MS = 10_000;

const TRIPS_NAMED = 50;
const TRIPS_IN_SUMMARY = 3;

/** Above the longest name of a ServiceAccount. */
const NAME_LENGTH = 350;

/**
 * A budget's counts and trips at one moment. To stay small it merges rows, which can only make a count higher or last
 * longer; it never drops one that is still in the span.
 */
export class Ledger {
  readonly #limit: Limit;
  readonly #now: number;
  readonly #accounts = new Map<string, Row[]>();
  #size = 0;
  #named: readonly Trip[];
  #highest: LedgerStatus['highest'];

  /** Throws if the status is damaged. */
  constructor(limit: Limit, status: LedgerStatus | undefined, now: number) {
    this.#limit = limit;
    this.#now = now;
    for (const row of parseRows(status?.ledger)) if (isTrip(row) || row.at > now - limit.withinMs) this.#add(row);
    this.#named = status?.tripped ?? [];
    this.#highest = status?.highest;
  }

  judge(spending: Spending): BudgetState {
    const rows = this.#rowsOf(spending.user);
    const earlier = this.#counted(rows, spending);
    const isCounted = earlier !== undefined;
    const denies = this.#limit.enforcement === 'Deny';
    const trip = denies ? rows.find(isTrip) : undefined;
    if (trip && !(earlier && isSameRequest(spending, earlier, trip))) {
      return { is: 'tripped', at: trip.at, by: this.#named.find(({ account }) => account === trip.account)?.user };
    }
    const count = total(rows) + (isCounted ? 0 : 1);
    const is = count > this.#limit.max && !(isCounted && denies) ? 'over' : 'within';
    const needsRow = !isCounted && !(denies && is === 'over');
    return needsRow && this.#size >= MAX_ROWS ? { is: 'full' } : { is, count };
  }

  /**
   * Counts the deletion from now, even if it was counted before: that attempt did not delete the object.
   * Returns the row if it is a new one, for `refund`.
   */
  spend(spending: Spending): Row | undefined {
    const { user, uid } = spending;
    const rows = this.#rowsOf(user);
    const earlier = this.#counted(rows, spending);
    // Never the same row twice, so that a refund cannot take back what another review has relied on.
    const at = Math.max(this.#now, (earlier?.at ?? 0) + 1);
    // After a trip, the webhook that counted it must go on refusing a second request.
    const { webhook } = earlier && rows.some(isTrip) ? earlier : spending;
    const row = { account: this.#accountOf(user), at, count: 1, object: fingerprint(uid), webhook };
    if (earlier) this.#remove(earlier.account, (each) => each === earlier);
    this.#add(row);
    const count = total(rows) + (earlier ? 0 : 1);
    if (count > (this.#highest?.count ?? 0)) this.#highest = { count, user: cut(user), at: timestamp(this.#now) };
    return earlier ? undefined : row;
  }

  refund({ account, object, at }: Row): void {
    this.#remove(account, (row) => row.object === object && row.at === at);
  }

  trip(user: string): void {
    // Only under `max: 0` can there be more trips than rows that were spent, and that refuses without one.
    if (this.#size >= 2 * MAX_ROWS) return;
    const account = this.#accountOf(user);
    this.#add({ account, at: this.#now, count: 0 });
    if (this.#named.length < TRIPS_NAMED)
      this.#named = [...this.#named, { user: cut(user), at: timestamp(this.#now), account }];
  }

  isTrippedFor(user: string): boolean {
    return this.#rowsOf(user).some(isTrip);
  }

  get trips(): number {
    return this.#rows().filter(isTrip).length;
  }

  /** Ends this requester's trip, or every trip, and forgets what led to it. Other requesters keep their counts. */
  reset(user: string | undefined): void {
    const ended = user === undefined ? this.#rows().filter(isTrip) : this.#rowsOf(user);
    const forgotten = this.#limit.per === 'Cluster' && ended.length > 0 ? this.#rows() : ended;
    for (const { account } of forgotten) this.#remove(account, () => true);
    this.#named = this.#named.filter(({ account }) => this.#accounts.get(account)?.some(isTrip));
  }

  /** Every field is present, so that it replaces the stored one. */
  status(): LedgerStatus {
    // kubectl prints this in a column.
    const named = this.#named.slice(0, TRIPS_IN_SUMMARY).map(({ user }) => user.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '?'));
    const others = this.trips - named.length;
    const trippedBy = [named.join(', '), others > 0 && `${others} more`].filter(Boolean).join(' and ');
    return {
      ledger: formatRows(compacted(this.#rows(), this.#limit.withinMs / SLICES)),
      tripped: this.#named.length > 0 ? [...this.#named] : undefined,
      trippedBy: trippedBy || undefined,
      highest: this.#highest,
    };
  }

  #accountOf(user: string): string {
    if (this.#limit.per === 'Cluster') return EVERYBODY;
    return this.#size < CROWDED_ROWS ? fingerprint(user) : sharedAccountOf(user);
  }

  /** Rows from before an edit of `per` count too, so that the edit lets nobody past. */
  #rowsOf(user: string): Row[] {
    if (this.#limit.per === 'Cluster') return this.#rows();
    const accounts = new Set([fingerprint(user), sharedAccountOf(user), EVERYBODY]);
    return [...accounts].flatMap((account) => this.#accounts.get(account) ?? []);
  }

  #rows(): Row[] {
    return [...this.#accounts.values()].flat();
  }

  #add(row: Row): void {
    append(this.#accounts, row.account, row);
    this.#size++;
  }

  #remove(account: string, isGone: (row: Row) => boolean): void {
    const rows = this.#accounts.get(account) ?? [];
    const kept = rows.filter((row) => !isGone(row));
    this.#accounts.set(account, kept);
    this.#size -= rows.length - kept.length;
  }

  #counted(rows: readonly Row[], { uid }: Spending): Row | undefined {
    const object = fingerprint(uid);
    return rows.find((row) => row.object === object);
  }
}

/**
 * Several webhooks can review one request, and a trip that comes between their turns must not refuse what was counted.
 * A new request is still refused, by the webhook that counted the first.
 */
function isSameRequest({ began, webhook }: Spending, counted: Row, trip: Row): boolean {
  const isAnothers = webhook !== undefined && counted.webhook !== undefined && webhook !== counted.webhook;
  return began < trip.at || (isAnothers && began < counted.at + REQUEST_MS);
}

function sharedAccountOf(user: string): string {
  const namespace = serviceAccountNamespace(user);
  return fingerprint(namespace === undefined ? user : `system:serviceaccounts:${namespace}`);
}

function isTrip({ count }: Row): boolean {
  return count === 0;
}

function total(rows: readonly Row[]): number {
  return rows.reduce((sum, { count }) => sum + count, 0);
}

/** Not through the middle of a surrogate pair. */
function cut(user: string): string {
  return user.length > NAME_LENGTH ? `${user.slice(0, NAME_LENGTH).replace(/[\uD800-\uDBFF]$/, '')}...` : user;
}

function compacted(rows: readonly Row[], sliceMs: number): readonly Row[] {
  const recent = rows.filter(({ object }) => object).sort((a, b) => a.at - b.at);
  if (recent.length <= OBJECTS_REMEMBERED) return rows;
  const older = [...rows.filter(({ object }) => !object), ...recent.splice(0, recent.length - OBJECTS_REMEMBERED)];
  const merged = new Map<string, Row>();
  for (const { account, at, count } of older) {
    const key = `${account} ${count === 0 ? 'trip' : Math.floor(at / sliceMs)}`;
    const before = merged.get(key);
    merged.set(key, { account, at: Math.max(at, before?.at ?? 0), count: count + (before?.count ?? 0) });
  }
  return [...merged.values(), ...recent];
}
