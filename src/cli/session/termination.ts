import { conditionsOf } from '../../kube/conditions.ts';
import { hasCode, messageOf, withoutWebhookPaths } from '../../kube/errors.ts';
import { getOrInsert } from '../../kube/maps.ts';
import {
  describeObject,
  identityOf,
  isTerminating,
  kindKey,
  qualifiedPlural,
  type Identity,
  type KubeObject,
} from '../../kube/objects.ts';
import { API_SERVICES, groupInName, isNamespace, NAMESPACES, PODS } from '../../kube/resources.ts';
import { describeHold } from '../../reporting/holds.ts';
import { abridged, MAX_LISTED, type Branch } from '../terminal/layout.ts';
import { reference } from '../terminal/names.ts';
import { contentsOf } from './contents.ts';
import { finalizerBranch, finalizersOf, withHolds, type FinalizerReport } from './finalizers.ts';
import type { Found } from './inventory.ts';
import { refusedCollection } from './owners.ts';
import { ageOf } from './queued-deletion.ts';
import type { Session } from './session.ts';

/** An object that should be gone, and why it is not. */
export interface Termination {
  readonly object: Identity;
  /** Null for one that is not terminating itself: it remains in a Namespace or a CRD, or has lost its owners. */
  readonly since: string | null;
  readonly finalizers: readonly FinalizerReport[];
  readonly heldBy: readonly string[];
  /** Anything else in the way, such as a dead webhook or API service. */
  readonly causes: readonly string[];
  readonly remaining: readonly Termination[];
}

/** The one in a Namespace's `spec.finalizers`. */
export const NAMESPACE_FINALIZER = 'kubernetes';

/** Explains terminating objects, and shares what it learns about the cluster between them. */
export class Terminations {
  readonly #session: Session;
  readonly #writeFailures = new Map<string, Promise<string[]>>();
  #deadServices: Promise<string[]> | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  async explain(found: Found): Promise<Termination> {
    const session = this.#session;
    const { object } = found;
    const base = { object: reference(identityOf(object)), since: object.metadata.deletionTimestamp ?? null };
    if (!isTerminating(object)) {
      const heldBy = (await session.examiner.refusingHolds(object)).map(describeHold);
      const causes = heldBy.length > 0 ? await refusedCollection(session.view, object) : [];
      return { ...base, finalizers: [], heldBy, causes, remaining: [] };
    }
    const [reports, contents] = await Promise.all([finalizersOf(session, object), contentsOf(session, object)]);
    const finalizers = await Promise.all(reports.map((report) => withHolds(session, report)));
    const remaining = await Promise.all(contents.map((each) => this.explain(each)));
    const causes =
      finalizers.length > 0 ? [...(await this.#writeFailure(found)), ...(await this.#heldDependents(object))] : [];
    if (isNamespace(object)) {
      const namespace = await session.examiner.attempt(
        `the status of namespace ${object.metadata.name}`,
        session.client.get(NAMESPACES, object.metadata),
      );
      finalizers.push(...specFinalizersOf(namespace));
      causes.push(...(await this.#namespaceCauses(namespace)));
    } else if (finalizers.length === 0) {
      causes.push(gracePeriod(object));
    }
    return { ...base, finalizers, heldBy: [], causes, remaining };
  }

  /** An owner that is not the controller goes on holding, although its finalizer may be waiting for the same object. */
  async #heldDependents(owner: KubeObject): Promise<string[]> {
    const { examiner, inventory, rules, kubectl } = this.#session;
    const holdingKinds = [
      ...rules.policies.flatMap(({ relations }) => relations.map(({ others }) => others)),
      ...rules.usages.flatMap(({ by }) => by ?? []),
    ];
    if (!holdingKinds.some((kind) => kindKey(kind) === kindKey(owner))) return [];
    const guarded = (await inventory.ownedBy(owner)).filter(({ object }) => rules.guards(identityOf(object)));
    const causes = guarded.slice(0, MAX_LISTED).map(async ({ object }) => {
      const holds = await examiner.refusingHolds(object);
      if (!holds.some(({ holder }) => holder?.uid === owner.metadata.uid)) return [];
      const owned = identityOf(object);
      const fix = kubectl('hold override', owned, '--reason', 'TEXT');
      return [
        `it holds ${describeObject(owned)}, which it owns; if a finalizer waits for that, neither will go without: ${fix}`,
      ];
    });
    return (await Promise.all(causes)).flat();
  }

  /** A finalizer comes off by an update. An empty one, as a dry run, meets the same webhooks and stores nothing. */
  #writeFailure({ resource, object }: Found): Promise<string[]> {
    const { client, caveats } = this.#session;
    const probe = async (): Promise<string[]> => {
      try {
        await client.mergePatch(resource, object.metadata, {}, { dryRun: true });
      } catch (error) {
        if (hasCode(error, 404)) return [];
        if (/failed calling webhook|denied (the )?request|conversion webhook/.test(messageOf(error))) {
          return [`no finalizer can come off while updates fail: ${messageOf(error)}`];
        }
        const cause = hasCode(error, 403) ? 'a dry run would tell, but you may not patch them' : messageOf(error);
        caveats.notChecked.add(`whether a webhook blocks updates of ${qualifiedPlural(resource)}: ${cause}`);
      }
      return [];
    };
    return getOrInsert(this.#writeFailures, `${kindKey(resource)} ${object.metadata.namespace}`, probe);
  }

  async #namespaceCauses(namespace: KubeObject | undefined): Promise<string[]> {
    const dead = await (this.#deadServices ??= this.#findDeadServices());
    const failures = conditionsOf(namespace).filter(
      ({ type, status }) =>
        status === 'True' && type.endsWith('Failure') && !(dead.length > 0 && /Discovery/.test(type)),
    );
    // A refusal of Kubehold's runs over several lines, and its holds are shown with the objects.
    const reports = failures.map(({ message = '' }) => withoutWebhookPaths(message).replace(/:?\n.*/s, ''));
    return [...dead, ...reports.map((report) => `the namespace controller reports: ${report}`)];
  }

  async #findDeadServices(): Promise<string[]> {
    const { inventory, client } = this.#session;
    const causes = (await inventory.served()).failures.map(async ({ group, cause }) => {
      const services = await client.list(API_SERVICES, { metadataOnly: true }).catch(() => []);
      const ofGroup = services.filter(({ metadata: { name } }) => groupInName(name) === group);
      const whole = await Promise.all(
        ofGroup.map(({ metadata }) => client.get(API_SERVICES, metadata).catch(() => undefined)),
      );
      const down = whole.flatMap((service) =>
        conditionsOf(service)
          .filter(({ type, status }) => type === 'Available' && status !== 'True')
          .map(({ message }) => `APIService ${service?.metadata.name} is down (${message})`),
      );
      const subjects = down.length > 0 ? down : [`the API group ${group} does not answer (${cause})`];
      return subjects.map((subject) => `${subject}; no namespace can finish until it is repaired or deleted`);
    });
    return (await Promise.all(causes)).flat();
  }
}

export function terminationTitle({ object, since, heldBy }: Termination): string {
  if (since) return `${describeObject(object)}, terminating for ${ageOf(since)}`;
  return `${describeObject(object)}${heldBy.length > 0 ? '' : ', not deleted yet'}`;
}

export function terminationBranches({ finalizers, heldBy, causes, remaining }: Termination): Branch[] {
  // Those with a cause of their own come first, so that abridging drops the others.
  const hasCause = (each: Termination): number => Number(each.since !== null || each.heldBy.length > 0);
  const contents = remaining
    .toSorted((a, b) => hasCause(b) - hasCause(a))
    .map((each) => ({ text: `contains ${terminationTitle(each)}`, children: terminationBranches(each) }));
  return [
    ...causes.map((text) => ({ text })),
    ...abridged(heldBy.map((hold) => ({ text: `held by ${hold}` }))),
    ...finalizers.map(finalizerBranch),
    ...abridged(contents),
  ];
}

export function specFinalizersOf(namespace: KubeObject | undefined): FinalizerReport[] {
  const { finalizers = [] } = (namespace?.['spec'] ?? {}) as { finalizers?: string[] };
  return finalizers.map((name) =>
    name === NAMESPACE_FINALIZER
      ? { name, owner: 'the namespace controller', waitsFor: 'the namespace to be empty', objects: [] }
      : { name, owner: 'in spec.finalizers', waitsFor: 'its controller to remove it', objects: [] },
  );
}

function gracePeriod(object: KubeObject): string {
  return kindKey(object) === kindKey(PODS)
    ? "no finalizer: it waits for its node's kubelet to confirm that the containers have stopped"
    : 'no finalizer: it waits for its grace period to end, or for the deletion to be sent again';
}
