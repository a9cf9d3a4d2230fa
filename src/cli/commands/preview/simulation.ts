import { POLICY_FINALIZER, USAGE_FINALIZER } from '../../../api/names.ts';
import type { Decision, Deletion } from '../../../decisions/decision.ts';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../../holds/waiting.ts';
import { GARBAGE_COLLECTOR, NAMESPACE_CONTROLLER } from '../../../kube/controller-users.ts';
import { getOrInsert } from '../../../kube/maps.ts';
import { identityOf, type KubeObject } from '../../../kube/objects.ts';
import { isNamespace } from '../../../kube/resources.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { userNamed } from '../../../policy/subjects.ts';
import { contentsOf } from '../../session/contents.ts';
import type { Examiner } from '../../session/examiner.ts';
import { blocks, CRD_FINALIZER, usersAwaited } from '../../session/finalizers.ts';
import { isSwitchedOff } from '../../session/installation.ts';
import type { Found } from '../../session/inventory.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';
import { collectGarbage, ownCascade } from './garbage.ts';
import { cleanUp, endUsages, queuedAndHeld, replay } from './own-deletions.ts';
import { isBraked, Removals, type Cascade, type Cause, type Removal } from './removals.ts';
import { SupposedSpending } from './spending.ts';
import { deletionsUnderWay, type UnderWay } from './under-way.ts';

/** Longer than the few seconds for which a deleted Usage goes on holding. */
const LATER_MS = 60_000;

const PROPAGATION = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;

/** Who sends a deletion that follows from the caller's. None of them shares the caller's exemptions. */
const SENDERS: Partial<Record<Cause, Pick<Deletion, 'byKubehold'> | Pick<Deletion, 'requester'>>> = {
  owner: { requester: userNamed(GARBAGE_COLLECTOR) },
  resumed: { requester: userNamed(GARBAGE_COLLECTOR) },
  namespace: { requester: userNamed(NAMESPACE_CONTROLLER) },
  cleanup: { byKubehold: true },
  usage: { byKubehold: true },
  queued: { byKubehold: true },
};

const HANDLED = [FOREGROUND_FINALIZER, ORPHAN_FINALIZER, CRD_FINALIZER, USAGE_FINALIZER, POLICY_FINALIZER];

/** Plays deletions through as Kubernetes and Kubehold would, asking about holds on a view of the cluster so far. */
export class Simulation {
  readonly #session: Session;
  readonly #removals: Removals;
  readonly #contents = new Map<string, Promise<Found[]>>();
  readonly #underWay = new Map<string | undefined, Promise<UnderWay[]>>();
  readonly #spending: SupposedSpending;
  #now: number;

  constructor(session: Session) {
    this.#session = session;
    this.#removals = new Removals(session.view);
    this.#now = session.examiner.snapshot.now;
    this.#spending = new SupposedSpending(this.#now);
  }

  async run(requested: readonly KubeObject[], cascade: Cascade): Promise<Removal[]> {
    // kubectl sends its requests one after another, and waits for none of them in between.
    for (const object of requested) {
      const removal = this.#removals.add(object, 'requested', undefined, cascade);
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
    await this.#playOut();
    for (const removal of this.#removals.all) this.#conclude(removal);
    return this.#removals.all;
  }

  /** Gives every controller a turn, until a round changes nothing. */
  async #playOut(): Promise<void> {
    const session = this.#session;
    const removals = this.#removals;
    const queued = await queuedAndHeld(session);
    // Removals are only ever added and moved forward, so equal counts mean that nothing has happened.
    const progress = (): string => [removals.all.length, removals.in('held').length, removals.in('gone').length].join();
    for (let before = ''; before !== progress();) {
      before = progress();
      const examiner = this.#examiner();
      const retried = removals.in('held').filter(isRetried);
      await Promise.all(retried.map((removal) => this.#tryToDelete(removal, examiner)));
      await Promise.all(removals.in('terminating').map((removal) => this.#tryToFinish(removal, examiner)));
      await Promise.all(removals.all.map((removal) => collectGarbage(session, removals, removal)));
      await endUsages(session, removals);
      await replay(this.#examiner(), removals, queued);
      await this.#resume();
    }
  }

  #conclude(removal: Removal): void {
    if (removal.isAwaited && removal.state !== 'held') removal.refusedBy = [];
    removal.restoredFor = removal.restoredFor.filter(
      ({ holder }) => !holder || !(holder.terminating || this.#removals.view.supposed.has(holder.uid)),
    );
  }

  #examiner(): Examiner {
    const { examiner } = this.#session;
    const rules = this.#session.rules.all.flatMap((rule) => {
      const object = this.#removals.view.after(rule.object);
      return object ? [{ ...rule, object }] : [];
    });
    return examiner.supposing({ rules: new RuleBook(rules), view: this.#removals.view, now: this.#now });
  }

  async #tryToDelete(removal: Removal, examiner: Examiner): Promise<Decision | undefined> {
    const { object, cause, cascade } = removal;
    // The API server removes a CRD's objects with no review.
    const isReviewed = cause !== 'crd' && !isSwitchedOff(this.#session.installation);
    const options = { propagationPolicy: PROPAGATION[cascade] };
    const decision = isReviewed
      ? await examiner.decide({ object, whole: false, options, follows: cause !== 'requested', ...SENDERS[cause] })
      : undefined;
    removal.holds = decision ? examiner.holdsIn(decision).filter((hold) => examiner.refuses(hold)) : [];
    if (decision?.budgets) removal.budgets = { ...decision.budgets, answers: this.#spending.add(decision) };
    if (decision?.outcome === 'refuse' || isBraked(removal)) return decision;
    removal.state = 'terminating';
    if (decision?.restoring?.is === 'pending') removal.restoredFor = decision.restoring.passed.holds;
    const { uid, finalizers = [], deletionTimestamp = new Date(this.#now).toISOString() } = object.metadata;
    const added = cascade === 'foreground' ? [FOREGROUND_FINALIZER] : [];
    this.#removals.view.supposed.set(uid, { deletionTimestamp, finalizers: [...finalizers, ...added] });
    return decision;
  }

  async #tryToFinish(removal: Removal, examiner: Examiner): Promise<void> {
    const { object, cascade } = removal;
    const { uid, finalizers = [] } = object.metadata;
    const contents = await getOrInsert(this.#contents, uid, () => contentsOf(this.#session, object));
    for (const each of contents) this.#removals.add(each.object, isNamespace(object) ? 'namespace' : 'crd', removal);
    await collectGarbage(this.#session, this.#removals, removal);
    const owned = cascade === 'foreground' ? await this.#session.inventory.ownedBy(object) : [];
    // One that has another owner stays, and only loses its reference to this one.
    const blocking = owned.filter((each) => {
      const dependent = this.#removals.get(each.object.metadata.uid);
      return dependent && blocks(each.object, uid) && !this.#isUnblocked(dependent);
    });
    const cleanup = await cleanUp(examiner, this.#removals, removal);
    const users = (await examiner.attempt(titleOf(object), usersAwaited(examiner.snapshot, uid))) ?? [];

    removal.foreignFinalizers = finalizers.filter((name) => ![...HANDLED, ...cleanup.names].includes(name));
    removal.awaited = [
      ...[...contents, ...blocking].map((each) => identityOf(each.object)),
      ...cleanup.awaited,
      ...users,
    ].filter((each) => !this.#removals.isGone(each.uid));
    if (removal.awaited.length > 0) return;
    removal.state = 'gone';
    this.#removals.view.supposed.set(uid, 'gone');
  }

  /** Kubehold keeps a Usage from blocking an owner that the Usage itself waits for. */
  #isUnblocked({ object, awaited, parent }: Removal): boolean {
    if (this.#session.rules.get(object.metadata.uid)?.type !== 'usage') return false;
    for (let owner = parent; owner?.cascade === 'foreground'; owner = owner.parent) {
      const { uid } = owner.object.metadata;
      if (awaited.some((user) => user.uid === uid)) return true;
    }
    return false;
  }

  /** Searches only where an object would go, which has been listed for its dependents already. */
  async #resume(): Promise<void> {
    for (const namespace of new Set(this.#removals.in('gone').map(({ object }) => object.metadata.namespace))) {
      const underWay = await getOrInsert(this.#underWay, namespace, () => deletionsUnderWay(this.#session, namespace));
      for (const { object, obstacles } of underWay) {
        const cleared = obstacles.find((uid) => this.#removals.isGone(uid));
        if (cleared) this.#removals.add(object, 'resumed', this.#removals.get(cleared), ownCascade(object));
      }
    }
  }
}

/** A refused request is tried again only if it was queued or told to wait. Controllers always try again. */
function isRetried({ cause, isQueued = false, isAwaited = false }: Removal): boolean {
  return cause !== 'requested' || isQueued || isAwaited;
}
