import { POLICY_FINALIZER, USAGE_FINALIZER } from '../../../api/names.ts';
import { BLOCKED_SELECTOR } from '../../../api/record.ts';
import { cleanupProgress, finalizersCarried } from '../../../cleanup/steps.ts';
import { brakes } from '../../../decisions/budgets/answers.ts';
import type { Budgets, Decision } from '../../../decisions/decision.ts';
import { allowsReplay, type Hold } from '../../../holds/hold.ts';
import { matchesOf, usageState } from '../../../holds/usage-holds.ts';
import { FOREGROUND_FINALIZER } from '../../../holds/waiting.ts';
import { identityOf, isTerminating, kindKey, type Identity, type KubeObject } from '../../../kube/objects.ts';
import { isNamespace } from '../../../kube/resources.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { AfterView } from '../../../views/after-view.ts';
import { contentsOf } from '../../session/contents.ts';
import type { Examiner } from '../../session/examiner.ts';
import { blocks, CRD_FINALIZER } from '../../session/finalizers.ts';
import { isSwitchedOff } from '../../session/installation.ts';
import type { Found } from '../../session/inventory.ts';
import { ownerOf } from '../../session/owners.ts';
import { policyTargets } from '../../session/policy-targets.ts';
import { queuedDeletion } from '../../session/queued-deletion.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';
import { SupposedSpending } from './spending.ts';
import { deletionsUnderWay, ownCascade, sourcesOf, type UnderWay } from './under-way.ts';

export type Cascade = 'background' | 'foreground' | 'orphan';
export type Cause = 'requested' | 'owner' | 'namespace' | 'crd' | 'cleanup' | 'usage' | 'queued' | 'resumed';

/** One object that somebody would try to delete. */
export interface Removal {
  readonly object: KubeObject;
  readonly cause: Cause;
  /** The removal that leads to this one. */
  readonly parent: Removal | undefined;
  readonly cascade: Cascade;
  state: 'held' | 'terminating' | 'gone';
  /** While it is held: by what. */
  holds: readonly Hold[];
  /** For a requested deletion: the holds that would refuse the request. */
  refusedBy: readonly Hold[];
  /** Whether that refusal would queue it. */
  isQueued?: boolean;
  /** Whether the client would wait for those holders instead, and try again. */
  isAwaited?: boolean;
  /** The holds under Restore that it would pass. In the end: those for which it would come back. */
  restoredFor?: readonly Hold[];
  /** For a requested deletion: what the budgets would say, after the requests before it. */
  budgets?: Budgets;
  /** While it is terminating: what it waits for. */
  awaited: readonly Identity[];
  /** Other controllers' finalizers. Those controllers are supposed to do their job. */
  foreignFinalizers: readonly string[];
}

export function isBraked({ budgets }: Removal): boolean {
  return budgets?.answers.some(brakes) ?? false;
}

/** Longer than the few seconds for which a deleted Usage goes on holding. */
const LATER_MS = 60_000;

const PROPAGATION = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

const HANDLED = [FOREGROUND_FINALIZER, 'orphan', CRD_FINALIZER, USAGE_FINALIZER, POLICY_FINALIZER];

/** Plays deletions through as Kubernetes and Kubehold would, asking about holds on a view of the cluster so far. */
export class Simulation {
  readonly #session: Session;
  readonly #view: AfterView;
  readonly #removals = new Map<string, Removal>();
  readonly #contents = new Map<string, Promise<Found[]>>();
  readonly #underWay = new Map<string | undefined, UnderWay[]>();
  readonly #spending: SupposedSpending;
  #now: number;

  constructor(session: Session) {
    this.#session = session;
    this.#view = new AfterView(session.examiner.snapshot.view);
    this.#now = session.examiner.snapshot.now;
    this.#spending = new SupposedSpending(this.#now);
  }

  async run(requested: readonly KubeObject[], cascade: Cascade): Promise<Removal[]> {
    // kubectl sends its requests one after another, and waits for none of them in between.
    for (const object of requested) {
      const removal = this.#add(object, 'requested', undefined, cascade);
      if (!removal) continue;
      const { queueing } = (await this.#tryToDelete(removal, this.#examiner())) ?? {};
      removal.isQueued = queueing?.is === 'queueable';
      removal.isAwaited = queueing?.is === 'awaited';
      removal.refusedBy = removal.holds;
      const isInstant = removal.state === 'terminating' && !object.metadata.finalizers?.length;
      if (isInstant && !isNamespace(object) && cascade === 'background')
        await this.#tryToFinish(removal, this.#examiner());
    }
    this.#now += LATER_MS;
    const queued = await this.#queuedAndHeld();
    for (let before = ''; before !== this.#progress();) {
      before = this.#progress();
      const examiner = this.#examiner();
      // A refused request is tried again only if it was queued or told to wait. Controllers always try again.
      const retried = this.#in('held').filter(
        ({ cause, isQueued, isAwaited }) => cause !== 'requested' || isQueued || isAwaited,
      );
      await Promise.all(retried.map((removal) => this.#tryToDelete(removal, examiner)));
      await Promise.all(this.#in('terminating').map((removal) => this.#tryToFinish(removal, examiner)));
      await Promise.all([...this.#removals.values()].map((removal) => this.#collectGarbage(removal)));
      await this.#endUsages(this.#examiner());
      await this.#replay(queued, this.#examiner());
      await this.#resume();
    }
    for (const removal of this.#removals.values()) this.#conclude(removal);
    return [...this.#removals.values()];
  }

  #conclude(removal: Removal): void {
    if (removal.isAwaited && removal.state !== 'held') removal.refusedBy = [];
    removal.restoredFor = removal.restoredFor?.filter(
      ({ holder }) => !holder || !(holder.terminating || this.#view.supposed.has(holder.uid)),
    );
  }

  #in(state: Removal['state']): Removal[] {
    return [...this.#removals.values()].filter((removal) => removal.state === state);
  }

  /** Removals are only ever added and moved forward, so equal counts mean that nothing has happened. */
  #progress(): string {
    return [this.#removals.size, this.#in('held').length, this.#in('gone').length].join();
  }

  #isGone(uid: string | undefined): boolean {
    return this.#view.supposed.get(uid ?? '') === 'gone';
  }

  #examiner(): Examiner {
    const { examiner } = this.#session;
    const rules = examiner.snapshot.rules.all.flatMap((rule) => {
      const object = this.#view.after(rule.object);
      return object ? [{ ...rule, object }] : [];
    });
    return examiner.supposing({ rules: new RuleBook(rules), view: this.#view, now: this.#now });
  }

  #add(
    object: KubeObject,
    cause: Cause,
    parent: Removal | undefined,
    cascade: Cascade = 'background',
  ): Removal | undefined {
    if (this.#removals.has(object.metadata.uid)) return undefined;
    const lists = { holds: [], refusedBy: [], awaited: [], foreignFinalizers: [] };
    const removal: Removal = { object, cause, parent, cascade, state: 'held', ...lists };
    this.#removals.set(object.metadata.uid, removal);
    return removal;
  }

  async #tryToDelete(removal: Removal, examiner: Examiner): Promise<Decision | undefined> {
    const { object, cause, cascade } = removal;
    // The API server removes a CRD's objects with no review.
    const isReviewed = cause !== 'crd' && !isSwitchedOff(this.#session.installation);
    const options = { propagationPolicy: PROPAGATION[cascade] };
    const decision = isReviewed
      ? await examiner.decide({ object, whole: false, follows: cause !== 'requested' }, options)
      : undefined;
    removal.holds = decision ? examiner.holdsIn(decision).filter((hold) => examiner.refuses(hold)) : [];
    if (decision?.budgets) removal.budgets = { ...decision.budgets, answers: this.#spending.add(decision) };
    if (decision?.outcome === 'refuse' || isBraked(removal)) return decision;
    removal.state = 'terminating';
    if (decision?.restoring?.is === 'pending') removal.restoredFor = decision.restoring.passed.holds;
    const { uid, finalizers = [], deletionTimestamp = new Date(this.#now).toISOString() } = object.metadata;
    const added = cascade === 'foreground' ? [FOREGROUND_FINALIZER] : [];
    this.#view.supposed.set(uid, { deletionTimestamp, finalizers: [...finalizers, ...added] });
    return decision;
  }

  async #tryToFinish(removal: Removal, examiner: Examiner): Promise<void> {
    const { object, cascade } = removal;
    const { uid, finalizers = [] } = object.metadata;
    const reading = this.#contents.get(uid) ?? contentsOf(this.#session, object);
    this.#contents.set(uid, reading);
    const contents = await reading;
    for (const each of contents) this.#add(each.object, isNamespace(object) ? 'namespace' : 'crd', removal);
    await this.#collectGarbage(removal);
    const owned = cascade === 'foreground' ? await this.#session.inventory.ownedBy(object) : [];
    // One that has another owner stays, and only loses its reference to this one.
    const blocking = owned.filter((each) => {
      const dependent = this.#removals.get(each.object.metadata.uid);
      return dependent && blocks(each.object, uid) && !this.#isUnblocked(dependent);
    });
    const cleanup = await this.#cleanUp(removal, examiner);
    const usage = examiner.snapshot.rules.get(uid);
    const state =
      usage?.type === 'usage' && (await examiner.attempt(usage.title, usageState(examiner.snapshot, usage)));
    const by = usage?.type === 'usage' && usage.by;
    const users = by && state && state.holding === 'users' ? state.users : [];

    removal.foreignFinalizers = finalizers.filter((name) => ![...HANDLED, ...cleanup.names].includes(name));
    removal.awaited = [
      ...[...contents, ...blocking].map((each) => identityOf(each.object)),
      ...cleanup.awaited,
      ...(by ? users.map(({ row }) => ({ ...row, apiVersion: by.apiVersion, kind: by.kind })) : []),
    ].filter((each) => !this.#isGone(each.uid));
    if (removal.awaited.length > 0) return;
    removal.state = 'gone';
    this.#view.supposed.set(uid, 'gone');
  }

  /** Kubehold keeps a Usage from blocking an owner that the Usage itself waits for. */
  #isUnblocked({ object, awaited, parent }: Removal): boolean {
    if (this.#session.examiner.snapshot.rules.get(object.metadata.uid)?.type !== 'usage') return false;
    for (let owner = parent; owner?.cascade === 'foreground'; owner = owner.parent) {
      const { uid } = owner.object.metadata;
      if (awaited.some((user) => user.uid === uid)) return true;
    }
    return false;
  }

  async #cleanUp(removal: Removal, examiner: Examiner): Promise<{ names: string[]; awaited: Identity[] }> {
    const names: string[] = [];
    const awaited: Identity[] = [];
    for (const { rule, target } of await policyTargets(examiner, removal.object)) {
      if (rule.cleanup.length === 0) continue;
      names.push(...finalizersCarried(rule, target));
      const what = `the cleanup of ${titleOf(target)}`;
      const { current, deferred } =
        (await examiner.attempt(what, cleanupProgress(examiner.snapshot, rule, target))) ?? {};
      awaited.push(...(current?.dependents ?? []));
      const doomed = (current?.dependents ?? (deferred ? [deferred] : [])).filter(({ action }) => action === 'Delete');
      const reads = doomed.map((each) => this.#view.get(each.resource, each, { metadataOnly: true }));
      for (const object of (await examiner.attempt(what, Promise.all(reads))) ?? []) {
        if (object) this.#add(object, 'cleanup', removal);
      }
    }
    return { names, awaited };
  }

  /** The garbage collector deletes an object once each of its owners is gone, or is waiting for it. */
  async #collectGarbage(owner: Removal): Promise<void> {
    const letsGo = (removal: Removal): boolean =>
      removal.cascade === 'foreground'
        ? removal.state !== 'held'
        : removal.cascade === 'background' && removal.state === 'gone';
    if (!letsGo(owner)) return;
    const { inventory, examiner } = this.#session;
    for (const { object } of await inventory.ownedBy(owner.object)) {
      if (this.#removals.has(object.metadata.uid)) continue;
      const verdicts = (object.metadata.ownerReferences ?? []).map(async (reference) => {
        const removal = this.#removals.get(reference.uid);
        if (removal) return letsGo(removal);
        return (await ownerOf(this.#view, object, reference)) === 'gone';
      });
      const all = await examiner.attempt(`the owners of ${titleOf(object)}`, Promise.all(verdicts));
      if (!all?.every(Boolean)) continue;
      this.#add(object, 'owner', owner, owner.cascade === 'foreground' ? 'foreground' : ownCascade(object));
    }
  }

  /** Kubehold removes a Usage whose last user has gone. */
  async #endUsages({ snapshot }: Examiner): Promise<void> {
    const { examiner } = this.#session;
    const kinds = new Set(this.#in('gone').map(({ object }) => kindKey(object)));
    const endings = snapshot.rules.usages.map(async ({ by, object, title }) => {
      if (!by || !kinds.has(kindKey(by))) return;
      const { rows = [] } = (await examiner.attempt(title, matchesOf(examiner.snapshot.view, by))) ?? {};
      const last = rows.at(-1);
      if (last && rows.every(({ uid }) => this.#isGone(uid))) this.#add(object, 'usage', this.#removals.get(last.uid));
    });
    await Promise.all(endings);
  }

  /** Searches only where an object would go, which has been listed for its dependents already. */
  async #resume(): Promise<void> {
    for (const namespace of new Set(this.#in('gone').map(({ object }) => object.metadata.namespace))) {
      const underWay = this.#underWay.get(namespace) ?? (await deletionsUnderWay(this.#session, namespace));
      this.#underWay.set(namespace, underWay);
      for (const { object, obstacles } of underWay) {
        const cleared = obstacles.find((uid) => this.#isGone(uid));
        if (cleared) this.#add(object, 'resumed', this.#removals.get(cleared), ownCascade(object));
      }
    }
  }

  /** The queued deletions that something holds back at present. The others go ahead whatever is deleted. */
  async #queuedAndHeld(): Promise<{ object: KubeObject; holds: Hold[] }[]> {
    const { inventory, examiner } = this.#session;
    const guarded = examiner.snapshot.rules.all.flatMap((rule) =>
      'replay' in rule && rule.replay && rule.enforced ? [rule.enforced] : [],
    );
    const resources = [...new Map(guarded.map((resource) => [kindKey(resource), resource])).values()];
    const labelled = await inventory.search({ resources, labelSelector: BLOCKED_SELECTOR });
    const examined = labelled.map(async ({ object }) => {
      const holds = await examiner.holdsOnReplay(object);
      return holds.length > 0 && holds.every(allowsReplay) ? [{ object, holds }] : [];
    });
    return (await Promise.all(examined)).flat();
  }

  async #replay(queued: readonly { object: KubeObject; holds: Hold[] }[], examiner: Examiner): Promise<void> {
    const attempts = queued.map(async ({ object, holds }) => {
      const [parent] = holds.flatMap(sourcesOf).flatMap((uid) => this.#removals.get(uid) ?? []);
      if (!parent || this.#removals.has(object.metadata.uid) || isTerminating(object)) return;
      // A holder that orphans the object changes its owners before the hold ends, which voids the record.
      const isOwner = object.metadata.ownerReferences?.some(({ uid }) => uid === parent.object.metadata.uid);
      if (isOwner && parent.cascade === 'orphan') return;
      const record = await queuedDeletion(examiner, object);
      if (record?.state !== 'queued') return;
      if ((await examiner.holdsOnReplay(object)).length > 0) return;
      const { propagationPolicy = 'Background', orphanDependents } = record.options;
      this.#add(object, 'queued', parent, orphanDependents ? 'orphan' : (propagationPolicy.toLowerCase() as Cascade));
    });
    await Promise.all(attempts);
  }
}
