import { FINALIZER_POLICIES, INSTALLATION_NAME } from '../../api/names.ts';
import { finalizersCarried, namespaceSteps, type Dependent } from '../../cleanup/steps.ts';
import { isSameSignature, signatureOf } from '../../decisions/signature.ts';
import { messageOf, unless } from '../../kube/errors.ts';
import { describeObject, identityOf, isTerminating, type KubeObject } from '../../kube/objects.ts';
import { MUTATING_WEBHOOKS, NAMESPACES, VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import { selectorText } from '../../kube/selector.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { rowOf } from '../../policy/projection.ts';
import { plainText } from '../../reporting/text.ts';
import { asTarget } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';
import { isFrozen } from '../freeze.ts';
import { CHANGED_RETRY_MS } from '../own-deletion.ts';
import { deleteDependent } from './dependents.ts';
import { patchStatus, POLICY_CHANGED, statusOf, unchangedPolicy } from './stored-policy.ts';
import { policyUidIn, type ActivePolicy, type Targets } from './targets.ts';

/** A release wakes us. This is for a finalizer that somebody else takes off while the watch is broken. */
const RECHECK_MS = 30_000;

const FROZEN_RECHECK_MS = 1_000;

/**
 * Deletes the namespace that Kubehold runs in, after the release of the object whose cleanup asks for that. In between
 * nothing else remembers the request, so it is kept in the policy's status, signed.
 */
export class OwnNamespace {
  readonly #context: ControllerContext;
  readonly #targets: Targets;
  readonly #queue: WorkQueue;

  constructor(context: ControllerContext, targets: Targets) {
    const { cluster, signal } = context;
    this.#context = context;
    this.#targets = targets;
    const reconcile = (uid: string): Promise<Outcome> => this.#reconcile(uid);
    this.#queue = new WorkQueue({ ...context, name: 'own-namespace', reconcile });
    const wakeIntents = (): void => {
      for (const { identity, object } of cluster.rules.book().finalizerPolicies)
        if (statusOf(object).ownNamespace) this.wake(identity.uid);
    };
    targets.onPolicy(wakeIntents);
    targets.onTask((key, task) => {
      if (!task && targets.active(policyUidIn(key))?.rule.cleanup.length) wakeIntents();
    });
    cluster.rules.onChange((now) => {
      if (now && statusOf(now.object).ownNamespace) this.wake(now.identity.uid);
    }, signal);
  }

  /** To be called before the release, once every other step is finished. */
  async intend(rule: FinalizerRule, target: KubeObject, namespace: Dependent): Promise<void> {
    const described = describeObject(identityOf(target));
    const ownNamespace = { target: described, signature: this.#sign(rule, described, namespace.uid) };
    await patchStatus(this.#context, rule, { ownNamespace });
  }

  /** Takes back an intent of this object's, whose cleanup turns out not to end with the namespace after all. */
  async withdraw(rule: FinalizerRule, target: KubeObject): Promise<void> {
    if (namespaceSteps(rule).length === 0) return;
    const intent = statusOf(await this.#context.client.get(FINALIZER_POLICIES, rule.identity)).ownNamespace;
    if (intent?.target === describeObject(identityOf(target)))
      await patchStatus(this.#context, rule, { ownNamespace: null });
  }

  wake(policyUid: string): void {
    const rule = this.#targets.active(policyUid)?.rule;
    const intent = statusOf(this.#context.cluster.rules.book().get(policyUid)?.object).ownNamespace;
    if (rule && (namespaceSteps(rule).length > 0 || intent)) this.#queue.add(policyUid);
  }

  async #reconcile(policyUid: string): Promise<Outcome> {
    const { client, boundaries, events } = this.#context;
    const active = this.#targets.active(policyUid);
    if (!active) return DONE;
    const { rule } = active;
    const policy = await client.get(FINALIZER_POLICIES, rule.identity);
    const intent = statusOf(policy).ownNamespace;
    if (!intent || policy?.metadata.uid !== policyUid) return DONE;
    if (policy.metadata.generation !== rule.object.metadata.generation) return POLICY_CHANGED;
    const namespace = await client.get(NAMESPACES, { name: boundaries.ownNamespace });
    if (!namespace || isTerminating(namespace)) return DONE;

    if (!isSameSignature(intent.signature, this.#sign(rule, intent.target, namespace.metadata.uid)))
      return this.#drop(rule, 'the request was not signed for this policy, this spec and this namespace');
    const users = await this.#usersOf(active, namespace);
    const live = users.find((user) => !isTerminating(user));
    if (live) return this.#drop(rule, `${describeObject(identityOf(live))} uses it`);
    if (await this.#awaitsRelease(active, users)) return againAfter(RECHECK_MS);
    if (await isFrozen(this.#context)) return againAfter(FROZEN_RECHECK_MS);

    try {
      await this.#tieWebhooksTo(namespace);
      if (!(await unchangedPolicy(this.#context, rule))) return POLICY_CHANGED;
      // In the foreground, the garbage collector takes the webhooks at once, and not only when the namespace is empty.
      const dependent = { ...namespace.metadata, resource: NAMESPACES };
      const result = await deleteDependent(this.#context, rule, intent.target, dependent, 'Foreground');
      if (result === 'changed') return againAfter(CHANGED_RETRY_MS);
    } catch (error) {
      const message = `Will try again to delete Kubehold's own namespace: ${messageOf(error)}`;
      events.emit(rule.identity, 'Warning', 'CleanupFailed', message);
      throw error;
    }
    return DONE;
  }

  /** The targets, live or not, whose cleanup would delete the namespace. */
  async #usersOf({ rule, resource }: ActivePolicy, namespace: KubeObject): Promise<KubeObject[]> {
    const view = this.#context.cluster.live();
    const labelSelector = selectorText(rule.target.selector);
    const users: KubeObject[] = [];
    for (const object of await view.list(resource, { labelSelector, metadataOnly: rule.metadataOnly })) {
      if (!(await asTarget(view, rule, { object, whole: true }))) continue;
      const queries = namespaceSteps(rule).map(({ relation }) => relation.query(object));
      if (queries.some((query) => query?.pick(rowOf(query.projection, namespace)))) users.push(object);
    }
    return users;
  }

  /** With the namespace goes the only one who would release them, under whichever policy. */
  async #awaitsRelease({ rule }: ActivePolicy, users: readonly KubeObject[]): Promise<boolean> {
    const policies = (await this.#context.cluster.rules.current()).finalizerPoliciesFor(rule.target);
    return policies.some(
      (policy) => policy.cleanup.length > 0 && users.some((user) => finalizersCarried(policy, user).length > 0),
    );
  }

  /** Kubehold may not delete its webhook configurations, and will not be there to. Left behind, they would fail closed. */
  async #tieWebhooksTo(namespace: KubeObject): Promise<void> {
    const { client } = this.#context;
    // The only owner, since any other would keep them.
    const metadata = { ownerReferences: [{ ...identityOf(namespace), blockOwnerDeletion: true }] };
    for (const resource of [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS]) {
      await unless([404], client.mergePatch(resource, { name: INSTALLATION_NAME }, { metadata }));
    }
  }

  async #drop(rule: FinalizerRule, why: string): Promise<Outcome> {
    await patchStatus(this.#context, rule, { ownNamespace: null });
    const message = plainText(`Kubehold's own namespace is not deleted: ${why}.`);
    this.#context.events.emit(rule.identity, 'Warning', 'OwnNamespaceKept', message);
    this.#context.log.warn({ policy: rule.identity.name }, message);
    return DONE;
  }

  #sign({ identity, digest }: FinalizerRule, target: string, namespaceUid: string): string {
    const signed = [identity.uid, digest, target, namespaceUid];
    return signatureOf(this.#context.signingKey.current(), 'own-namespace', signed);
  }
}
