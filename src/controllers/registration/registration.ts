import { isDeepStrictEqual } from 'node:util';
import type { Enforced } from '../../api/fields.ts';
import { INSTALLATION_NAME, isUsageKind } from '../../api/names.ts';
import type { CertificateSource } from '../../installation/certificates/source.ts';
import type { Route } from '../../installation/hook-path.ts';
import { currentUser } from '../../kube/access.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { Informer } from '../../kube/informer.ts';
import { Listeners } from '../../kube/listeners.ts';
import { isTerminating, kindKey } from '../../kube/objects.ts';
import { CLUSTER_ROLES, NAMESPACE_NAME_LABEL } from '../../kube/resources.ts';
import { pause } from '../../kube/time.ts';
import { DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { Rule } from '../../policy/compile.ts';
import { isReady, isSameGeneration, readyCondition } from '../../policy/rule.ts';
import type { RuleBook } from '../../policy/rule-book.ts';
import { topics } from '../../views/wakeups.ts';
import type { ControllerContext } from '../context.ts';
import { isVouchedFor } from './aggregation.ts';
import { Assessor } from './assessor.ts';
import { mutatingHooks } from './mutating-hooks.ts';
import { Publisher, type PublisherOptions } from './publisher.ts';
import { confirmedReadiness, type Entry, type Readiness } from './readiness.ts';
import { sealedHooks } from './sealed-hooks.ts';
import { targetsToRegister } from './target-sets.ts';
import { validatingHooks } from './validating-hooks.ts';
import type { Registered } from './webhooks.ts';

/** A right or a kind can arrive with no event that we watch. Twice this is within the promised 5 s. */
const RECHECK_MS = 2_000;

/** The authorizer follows a role by a moment; and a flood of forbidden reads should not cause a flood of checks. */
const RIGHTS_LAG_MS = 1_000;

/** Makes the webhook configurations follow the rules, and knows which rules the API server has been seen to apply. */
export class Registration {
  readonly #context: ControllerContext;
  readonly #certificates: CertificateSource;
  readonly #assessor: Assessor;
  readonly #publisher: Publisher;
  readonly #queue: WorkQueue;
  readonly #listeners = new Listeners<[Rule]>();
  readonly onReadiness = this.#listeners.add;
  #readiness = new Map<string, { readonly generation: number | undefined; readonly readiness: Readiness }>();
  /** The generation of each rule that was in the last configuration seen in force. */
  #confirmed = new Map<string, number | undefined>();
  #trustedBundle: string | undefined;
  #self: string | undefined;
  #recheck: NodeJS.Timeout | undefined;

  constructor(context: ControllerContext, certificates: CertificateSource, options: PublisherOptions) {
    const { cluster, signal } = context;
    const wake = (): void => this.#queue.add();
    this.#context = context;
    this.#certificates = certificates;
    this.#assessor = new Assessor(context);
    this.#queue = new WorkQueue({
      ...context,
      name: 'registration',
      longestRetryMs: RECHECK_MS,
      reconcile: () => cluster.rules.paced(this.#reconcile()),
    });
    this.#publisher = new Publisher(context, options, wake);

    const forgetRights = async (): Promise<Outcome> => {
      await pause(RIGHTS_LAG_MS, signal);
      this.#assessor.forget('rights');
      wake();
      return DONE;
    };
    const rights = new WorkQueue({ ...context, name: 'rights', reconcile: forgetRights });
    const ownRole = { fieldSelector: `metadata.name=${INSTALLATION_NAME}`, metadataOnly: true };
    const role = new Informer(context, CLUSTER_ROLES, ownRole, () => true);
    void role.start().synced.then(() => role.onChange(() => rights.add()));
    cluster.onTopic((topic) => {
      if (topic === topics.forbidden) rights.add();
      if (topic !== topics.kinds) return;
      this.#assessor.forget('kinds');
      wake();
    }, signal);
    cluster.rules.onChange((now, before) => {
      const isVouchedOtherwise = now && before && isVouchedFor(now.object) !== isVouchedFor(before.object);
      if (!isSameGeneration(now, before) || isVouchedOtherwise) wake();
    }, signal);
    certificates.onChange(wake, signal);
    signal.addEventListener('abort', () => clearTimeout(this.#recheck));
    wake();
  }

  /** Undefined until this generation of the rule has been dealt with. */
  readinessOf({ identity, object }: Rule): Readiness | undefined {
    const known = this.#readiness.get(identity.uid);
    return known && known.generation === object.metadata.generation ? known.readiness : undefined;
  }

  isTrusted(caBundle: string): boolean {
    return caBundle === this.#trustedBundle;
  }

  async #reconcile(): Promise<Outcome> {
    const { cluster, boundaries } = this.#context;
    await this.#publisher.synced;
    const book = cluster.rules.book();
    const revision = cluster.rules.revision();
    const entries = await this.#assess(book);
    const registered = entries.flatMap(({ rule, assessment, enforced, enforcedTargets = [] }): Registered[] => {
      const { outlastsNamespace, owners, seals } = assessment;
      const resources = enforced ? [enforced] : enforcedTargets;
      return resources.map((each) => ({ rule, enforced: each, outlastsNamespace, owners, seals }));
    });
    const { caBundle } = this.#certificates.current();
    const { excludedNamespaces } = boundaries;
    const distinct = withoutRepeats(registered);
    const sealed = registered.filter((each) => each.seals?.length);
    const self = sealed.length > 0 ? (this.#self ??= (await currentUser(this.#context.client)).username) : '';
    const { references, claims, seals } = sealedHooks(sealed, excludedNamespaces, self);
    const hooks = {
      validate: [...validatingHooks(distinct, excludedNamespaces), ...references],
      mutate: [...mutatingHooks(distinct, excludedNamespaces), ...claims],
    };
    const hasNewRules = registered.some(({ rule }) => !this.#isConfirmed(rule));
    let routes: Route[];
    try {
      routes = await this.#publisher.publish({ hooks, caBundle, revision, hasNewRules, seals });
    } catch (error) {
      if (!hasCode(error, 0)) this.#announce(entries, (entry) => this.#unconfirmedReadiness(entry, error));
      throw error;
    }
    this.#trustedBundle = caBundle;
    this.#confirmed = new Map(registered.map(({ rule }) => [rule.identity.uid, rule.object.metadata.generation]));
    this.#announce(entries, (entry) => confirmedReadiness(entry, routes));
    return DONE;
  }

  async #assess(book: RuleBook): Promise<Entry[]> {
    const entries = (await this.#assessor.assess(book.all)).map(({ rule, assessment }): Entry => {
      const rival = book.conflicts.get(rule.identity.uid);
      if (rival) {
        const message = `${rival.title} already claims this finalizer on ${rival.target.kind}. Delete one of the two.`;
        return { rule, assessment: { problem: { reason: 'Conflict', message }, outlastsNamespace: false } };
      }
      if (assessment.usable) return { rule, assessment, enforced: assessment.usable };
      const enforcedTargets = targetsToRegister(assessment, this.#lastEnforcedTargets(rule));
      // A lock that has been edited to `*` keeps its old target until one of the new ones is in force.
      const enforced = enforcedTargets?.length ? undefined : this.#lastEnforced(rule);
      return { rule, assessment, enforced, enforcedTargets };
    });
    const recovering = entries.filter(({ assessment }) => assessment.mayRecover).map(({ rule }) => rule);
    clearTimeout(this.#recheck);
    if (recovering.length > 0 && !this.#context.signal.aborted) {
      const recheck = (): void => void this.#assessor.forgetFailures(recovering).then(() => this.#queue.add());
      this.#recheck = setTimeout(recheck, RECHECK_MS - (performance.now() % RECHECK_MS));
    }
    return entries;
  }

  #lastEnforcedTargets(rule: Rule): readonly Enforced[] | undefined {
    return (this.#readiness.get(rule.identity.uid)?.readiness ?? rule).enforcedTargets;
  }

  /** What stays registered for a rule that can no longer be evaluated. An edited Usage frees its old target. */
  #lastEnforced(rule: Rule): Enforced | undefined {
    const last = this.#readiness.get(rule.identity.uid)?.readiness.enforced ?? rule.enforced;
    if (!last || !isUsageKind(rule.identity.kind)) return last;
    const isSameScope =
      rule.type === 'usage' &&
      kindKey(rule.of) === kindKey(last) &&
      (!last.namespaced || Object.values(last.namespaceSelector?.matchLabels ?? {}).includes(rule.of.namespace ?? ''));
    return isSameScope ? last : undefined;
  }

  /**
   * Beginning to terminate raises the generation too, but makes a rule hold no more than it did. A FinalizerPolicy
   * stops injecting then, which every replica must know before its finalizer is taken off the objects.
   */
  #isConfirmed({ identity: { uid, kind }, object }: Rule): boolean {
    const isAsItWas = isTerminating(object) && kind !== 'FinalizerPolicy';
    return this.#confirmed.has(uid) && (this.#confirmed.get(uid) === object.metadata.generation || isAsItWas);
  }

  /** A rule that was Ready at this generation stays so: the outage is not its fault, and it fails closed. */
  #unconfirmedReadiness({ rule, assessment }: Entry, error: unknown): Readiness {
    const last = isReady(rule) ? readyCondition(rule) : undefined;
    const base = {
      enforced: this.#lastEnforced(rule),
      enforcedTargets: this.#lastEnforcedTargets(rule),
      usable: Boolean(assessment.usable),
    };
    if (assessment.problem) return { ...base, ready: false, ...assessment.problem };
    const known = this.readinessOf(rule);
    if (known?.ready) return known;
    if (last) return { ...base, ready: true, reason: last.reason, message: last.message };
    const message = `The API server is not yet calling Kubehold for this rule: ${messageOf(error)}`;
    return { ...base, ready: false, reason: 'WebhookUnreachable', message };
  }

  #announce(entries: readonly Entry[], readinessOf: (entry: Entry) => Readiness): void {
    const changed: Rule[] = [];
    const judged = entries.map((entry) => {
      const { identity, object } = entry.rule;
      const known = { generation: object.metadata.generation, readiness: readinessOf(entry) };
      if (!isDeepStrictEqual(this.#readiness.get(identity.uid), known)) changed.push(entry.rule);
      return [identity.uid, known] as const;
    });
    this.#readiness = new Map(judged);
    for (const rule of changed) this.#listeners.emit(rule);
  }
}

/** Thousands of Usages need only as many hooks as they have kinds, namespaces and terms. */
function withoutRepeats(registered: readonly Registered[]): Registered[] {
  const seen = new Set<string>();
  return registered.filter(({ rule, enforced: { apiVersion, plural, namespaceSelector }, outlastsNamespace }) => {
    if (rule.type !== 'usage') return true;
    const namespace = namespaceSelector?.matchLabels?.[NAMESPACE_NAME_LABEL];
    const key = [apiVersion, plural, namespace, outlastsNamespace, rule.evictions, Boolean(rule.replay)].join();
    return !seen.has(key) && Boolean(seen.add(key));
  });
}
