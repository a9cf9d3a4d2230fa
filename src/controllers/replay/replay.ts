import type { DeletionRecord } from '../../api/record.ts';
import { decide } from '../../decisions/decide.ts';
import { MAX_RECORDED_RULES, recordPatch, unrecordedRules, withRules } from '../../decisions/record.ts';
import { judgeRecord, type RecordState } from '../../decisions/record-validity.ts';
import { allowsReplay, NOTHING, type Doubt, type Finding, type Hold } from '../../holds/hold.ts';
import { deleteAsJudged } from '../../kube/delete-as-judged.ts';
import { KubeError, messageOf, unless } from '../../kube/errors.ts';
import {
  describeObject,
  identityKey,
  identityOf,
  isTerminating,
  type KubeObject,
  type Resource,
} from '../../kube/objects.ts';
import { SharedReads } from '../../kube/shared-reads.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { describeDoubt, describeHold } from '../../reporting/holds.ts';
import { readSubject, snapshotOf, type Snapshot, type Subject } from '../../views/snapshot.ts';
import { topics, Wakeups } from '../../views/wakeups.ts';
import type { ControllerContext } from '../context.ts';
import { isFrozen } from '../freeze.ts';
import { CHANGED_RETRY_MS, ownDeletion } from '../own-deletion.ts';
import { firstLapse } from '../timed-holds.ts';
import { QueuedObjects, type Target } from './queued-objects.ts';
import { Rollbacks } from './rollbacks.ts';

/** Where a queued deletion stands after an attempt. */
export type Progress =
  /** Deleted, or not queued any more. */
  { readonly is: 'over' } | { readonly is: 'held' | 'settling'; readonly checkAt: number };

type Result = 'deleted' | 'failed' | 'expired' | 'void' | 'cancelled';

const OVER: Progress = { is: 'over' };

/** Replays that run side by side share their reads, so this is also how many one LIST serves. */
const CONCURRENCY = 32;

const LONGEST_RETRY_MS = 10_000;

/** When strict reads find a holder that the index lacks, the watch cannot be relied on to report its end. */
const DISAGREEMENT_RETRY_MS = 1_000;

/** Carries out queued deletions. Watches wake it, but it acts only on what it has just read. */
export class Replay {
  readonly #context: ControllerContext;
  readonly #queue: WorkQueue;
  readonly #wakeups: Wakeups;
  readonly #rollbacks = new Rollbacks();
  readonly #attempts = new SharedReads<Progress, boolean>();
  readonly #targets = new Map<string, Target>();
  /** Lost with the process, which only starts the settling again. */
  readonly #unheldSince = new Map<string, number>();

  constructor(context: ControllerContext, lastGuarded: readonly Resource[]) {
    const { cluster, metrics, signal } = context;
    this.#context = context;
    this.#queue = new WorkQueue({
      ...context,
      name: 'replay',
      concurrency: CONCURRENCY,
      longestRetryMs: LONGEST_RETRY_MS,
      reconcile: (key) => this.#reconcile(key),
    });
    const wake = (key: string): void => {
      // A holder may have come and gone before we get to look.
      this.#unheldSince.delete(key);
      this.#queue.add(key);
    };
    this.#wakeups = new Wakeups(cluster, wake, signal);
    const queued = new QueuedObjects(context, lastGuarded, (target) => this.#track(target));
    metrics.observe({ queuedSince: () => queued.all().flatMap(({ since }) => since ?? []) });
  }

  /** Tries the object's queued deletion now, by strict reads begun after this call. Throws if it fails. */
  async attempt(target: Target): Promise<Progress> {
    const progress = await this.#attemptInTurn(target, true);
    if (progress.is !== 'over') this.#track(target);
    return progress;
  }

  #track(target: Target): void {
    const key = identityKey(target.identity);
    this.#targets.set(key, target);
    this.#queue.add(key);
  }

  async #reconcile(key: string): Promise<Outcome> {
    const target = this.#targets.get(key);
    if (!target) return DONE;
    const progress = await this.#attemptInTurn(target, false);
    if (progress.is !== 'over') return againAfter(Math.max(progress.checkAt - Date.now(), 0));
    if (this.#targets.get(key) === target) this.#targets.delete(key);
    return DONE;
  }

  #attemptInTurn(target: Target, strict: boolean): Promise<Progress> {
    const key = identityKey(target.identity);
    const run = async (wants: readonly boolean[]): Promise<Progress> => {
      const progress = await this.#attempt(key, target, wants.includes(true));
      if (progress.is !== 'settling') this.#unheldSince.delete(key);
      if (progress.is === 'over') {
        this.#wakeups.forget(key);
        this.#rollbacks.forget(key);
      }
      return progress;
    };
    return this.#attempts.read(key, run, strict);
  }

  async #attempt(key: string, { resource, identity }: Target, strict: boolean): Promise<Progress> {
    const { cluster, boundaries } = this.#context;
    const subscribe = this.#wakeups.renew(key);
    subscribe(topics.rulesFor(identity));
    subscribe(topics.usagesOf(identity));
    subscribe(topics.budgets);
    const watched = snapshotOf(boundaries, cluster.rules.book(), cluster.watched({ subscribe }));
    const subject = await readSubject(watched, resource, identity);
    if (!subject || isTerminating(subject.object)) return OVER;

    // Waiting does no harm, so the watches are good enough to decide on that.
    const hint = strict ? undefined : await this.#examine(watched, subject).catch(() => undefined);
    if (hint?.state.is === 'absent') return OVER;
    if (hint?.state.is === 'valid' && hint.finding.holds.length > 0) {
      const { record } = hint.state;
      if (unrecordedRules(record, hint.finding.holds).length === 0) return heldUntil(record, hint.finding);
    }

    const live = snapshotOf(boundaries, await cluster.rules.current(), cluster.live({ subscribe }));
    const { state, finding, isTripped } = await this.#examine(live, subject);
    if (state.is === 'absent') return OVER;
    if (state.is !== 'valid') return this.#drop(resource, subject.object, state);
    if (finding.holds.length > 0) {
      const isQueued = await this.#recordRules(resource, subject.object, state.record, finding.holds);
      return isQueued ? heldUntil(state.record, finding, Date.now() + DISAGREEMENT_RETRY_MS) : OVER;
    }
    const [doubt] = finding.doubts;
    if (doubt) {
      if (!(await this.#recordRules(resource, subject.object, state.record, finding.doubts.filter(isLasting))))
        return OVER;
      throw new Error(`cannot tell whether it is still held: ${describeDoubt(doubt)}`);
    }
    if (isTripped || (await isFrozen(this.#context, subscribe))) return heldUntil(state.record, NOTHING);

    const unheldSince = this.#unheldSince.get(key) ?? Date.now();
    this.#unheldSince.set(key, unheldSince);
    const expires = Date.parse(state.record.expires);
    // The reads above must themselves have begun after the settling time was over.
    const isSettled = state.settleMs === 0 || live.now >= unheldSince + state.settleMs;
    if (!isSettled || Date.now() >= expires)
      return { is: 'settling', checkAt: Math.min(unheldSince + state.settleMs + 1, expires) };
    return this.#delete(resource, subject.object, state.record);
  }

  async #examine(
    snapshot: Snapshot,
    subject: Subject,
  ): Promise<{ state: RecordState; finding: Finding; isTripped?: boolean }> {
    const state = await judgeRecord(snapshot, subject, this.#context.signingKey.current());
    if (state.is !== 'valid') return { state, finding: NOTHING };
    const { options, user } = state.record;
    const { blocking: finding, budgets } = await decide(snapshot, ownDeletion(subject, options, user));
    const intruder = finding.holds.find((hold) => !allowsReplay(hold));
    // The one past max is sent, since only the webhook trips a budget.
    const isTripped = budgets?.answers.some(({ state }) => state.is === 'tripped');
    const voided = (why: string): RecordState => ({ is: 'void', why, record: state.record });
    if (intruder) return { state: voided(`a hold without replay has appeared: ${describeHold(intruder)}`), finding };
    // A record can name only the rules that target the object itself.
    const inside = finding.holds.length === 0 && finding.doubts.find((doubt) => doubt.contained && isLasting(doubt));
    if (inside) return { state: voided(`what would go with it may be held: ${describeDoubt(inside)}`), finding };
    const key = identityKey(identityOf(subject.object));
    const staying = state.record.leaving && (await this.#rollbacks.stayingAmong(key, snapshot, subject, finding.holds));
    return { state: staying ? voided(`it is wanted again, by ${describeHold(staying)}`) : state, finding, isTripped };
  }

  /** Adds the rules of these to the record. False if it has had to be dropped instead. */
  async #recordRules(
    resource: Resource,
    object: KubeObject,
    record: DeletionRecord,
    obstacles: readonly (Hold | Doubt)[],
  ): Promise<boolean> {
    const { client, signingKey } = this.#context;
    const later = unrecordedRules(record, obstacles);
    if (record.rules.length + later.length > MAX_RECORDED_RULES) {
      const why = `more than ${MAX_RECORDED_RULES} rules have held it`;
      await this.#drop(resource, object, { is: 'void', why, record });
      return false;
    }
    if (later.length > 0) {
      const patch = recordPatch(object, withRules(record, later, signingKey.current()));
      await client.mergePatch(resource, object.metadata, patch);
    }
    return true;
  }

  async #delete(resource: Resource, object: KubeObject, record: DeletionRecord): Promise<Progress> {
    const { client, events } = this.#context;
    const result = await deleteAsJudged(client, resource, object.metadata, record.options).catch((error: unknown) => {
      this.#report('failed', object, record, messageOf(error));
      const message = `The queued deletion failed and will be tried again: ${messageOf(error)}`;
      events.emit(identityOf(object), 'Warning', 'ReplayFailed', message);
      throw error;
    });
    if (result === 'changed') return { is: 'settling', checkAt: Date.now() + CHANGED_RETRY_MS };
    if (result === 'gone') return OVER;
    this.#report('deleted', object, record);
    const message = `Nothing holds it any more, so the deletion that ${record.user} asked for at ${record.at} was carried out.`;
    events.emit(identityOf(object), 'Normal', 'DeletionReplayed', message);
    return OVER;
  }

  async #drop(
    resource: Resource,
    object: KubeObject,
    state: Exclude<RecordState, { is: 'absent' | 'valid' }>,
  ): Promise<Progress> {
    const { client, events } = this.#context;
    if (!(await unless([404], client.mergePatch(resource, object.metadata, recordPatch(object, null))))) return OVER;
    const warn = (reason: string, message: string): void => events.emit(identityOf(object), 'Warning', reason, message);
    if (state.is === 'cancelled') {
      this.#report(state.is, object);
    } else if (state.is === 'expired') {
      const { user, at } = state.record;
      this.#report(state.is, object, state.record);
      warn('DeletionExpired', `The deletion that ${user} asked for at ${at} expired before it could be carried out.`);
    } else {
      this.#report(state.is, object, state.record, state.why);
      warn('DeletionVoided', `The queued deletion was dropped: ${state.why}.`);
    }
    return OVER;
  }

  #report(outcome: Result, object: KubeObject, record?: DeletionRecord, cause?: string): void {
    const { audit, metrics } = this.#context;
    const { user, at: requestedAt, options } = record ?? {};
    const line = { audit: 'replay', outcome, object: identityOf(object), user, requestedAt, options, cause };
    metrics.replay(outcome);
    audit.info(line, `replay of ${describeObject(line.object)}: ${outcome}`);
  }
}

/** Whether somebody may end it by editing or deleting the rule. A failed request says nothing of the rule. */
function isLasting({ cause }: { readonly cause?: unknown }): boolean {
  if (cause instanceof KubeError) return cause.code === 403;
  return !(cause instanceof Error) || isLasting(cause);
}

function heldUntil(record: DeletionRecord, { holds }: Finding, latest = Infinity): Progress {
  return { is: 'held', checkAt: Math.min(firstLapse(holds), latest, Date.parse(record.expires)) };
}
