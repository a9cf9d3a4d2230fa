import { BLOCKED_SELECTOR, queuedRecord } from '../../api/record.ts';
import { CONFIGURATION } from '../../installation/path-tokens.ts';
import { unless } from '../../kube/errors.ts';
import { Informer } from '../../kube/informer.ts';
import { groupOf, identityOf, isTerminating, kindKey, type Identity, type Resource } from '../../kube/objects.ts';
import { VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import type { Webhook } from '../../kube/webhooks.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { chooseVersion } from '../../views/view.ts';
import { topics } from '../../views/wakeups.ts';
import type { ControllerContext } from '../context.ts';

export interface Target {
  readonly resource: Resource;
  readonly identity: Identity;
}

interface Queued extends Target {
  /** When the deletion was asked for. Undefined if the object has only the label, or is terminating already. */
  readonly since: number | undefined;
}

/** A review that began under a kind's last rule has 10 s to send its record, and that write another 15 s to arrive. */
const LINGER_MS = 30_000;

/** Watches the objects that carry the label, in every kind that has a rule with replay or still has such an object. */
export class QueuedObjects {
  readonly #context: ControllerContext;
  readonly #onChange: (queued: Queued) => void;
  readonly #informers = new Map<string, Informer<Queued>>();
  readonly #queue: WorkQueue;
  readonly #lingersUntil = new Map<string, number>();
  #wanted = new Map<string, Resource>();

  /** It also looks once at `lastGuarded`, whose rules may have gone while no controller was running. */
  constructor(context: ControllerContext, lastGuarded: readonly Resource[], onChange: (queued: Queued) => void) {
    const { cluster, signal } = context;
    this.#context = context;
    this.#onChange = onChange;
    const options = { ...context, name: 'queued-kinds' };
    this.#queue = new WorkQueue({ ...options, concurrency: 4, reconcile: (kind) => this.#dropIfIdle(kind) });
    const planner = new WorkQueue({ ...options, reconcile: () => cluster.rules.paced(this.#plan()) });
    cluster.rules.onChange((now) => now?.type === 'budget' || planner.add(), signal);
    cluster.onTopic((topic) => topic === topics.kinds && planner.add(), signal);
    planner.add();
    for (const resource of lastGuarded) {
      if (!this.#informers.has(kindKey(resource))) this.#watch(resource);
      this.#queue.add(kindKey(resource));
    }
  }

  all(): Queued[] {
    return [...this.#informers.values()].flatMap((informer) => informer.values());
  }

  async #plan(): Promise<Outcome> {
    const { policies, usages } = this.#context.cluster.rules.book();
    const replaying = [...policies, ...usages].flatMap(({ replay, enforced }) =>
      replay && enforced ? [enforced] : [],
    );
    const before = this.#wanted;
    this.#wanted = new Map(replaying.map((resource) => [kindKey(resource), resource]));
    for (const [kind, resource] of this.#wanted) if (!this.#informers.has(kind)) this.#watch(resource);
    for (const kind of before.keys()) {
      if (this.#wanted.has(kind)) continue;
      this.#lingersUntil.set(kind, performance.now() + LINGER_MS);
      this.#queue.add(kind);
    }
    await Promise.all([...this.#informers].map(([kind, informer]) => this.#followVersion(kind, informer)));
    return DONE;
  }

  async #followVersion(kind: string, informer: Informer<Queued>): Promise<void> {
    const { resource } = informer.watch;
    const served = await this.#context.cluster.discovery.group(groupOf(resource.apiVersion));
    const current = chooseVersion(served, resource, { metadataOnly: true });
    if (!current || current.apiVersion === resource.apiVersion || this.#informers.get(kind) !== informer) return;
    informer.watch.stop();
    this.#watch(current);
  }

  #watch(resource: Resource): void {
    const kind = kindKey(resource);
    const selection = { labelSelector: BLOCKED_SELECTOR, metadataOnly: true };
    const informer = new Informer(this.#context, resource, selection, (object): Queued => {
      const record = isTerminating(object) ? undefined : queuedRecord(object);
      return { resource, identity: identityOf(object), since: record && Date.parse(record.at) };
    });
    informer.onChange((now) => {
      if (now) this.#onChange(now);
      else if (!this.#wanted.has(kind)) this.#queue.add(kind);
    });
    this.#informers.set(kind, informer.start());
  }

  async #dropIfIdle(kind: string): Promise<Outcome> {
    const informer = this.#informers.get(kind);
    const isIdle = (): boolean => !this.#wanted.has(kind) && informer?.values().length === 0;
    if (!informer || !isIdle()) return DONE;
    const lingerMs = (this.#lingersUntil.get(kind) ?? 0) - performance.now();
    if (lingerMs > 0) return againAfter(lingerMs);
    // The watch may be late with a record that was written just before the last rule went.
    await unless([403, 405], informer.watch.relist());
    if (isIdle()) {
      informer.watch.stop();
      this.#informers.delete(kind);
    }
    return DONE;
  }
}

/** The kinds whose deletions the webhook configuration sends to Kubehold. Read it before registration rewrites it. */
export async function lastGuardedResources({ client, cluster }: ControllerContext): Promise<Resource[]> {
  const webhooks = ((await client.get(VALIDATING_WEBHOOKS, CONFIGURATION))?.['webhooks'] ?? []) as Webhook[];
  const rules = webhooks.flatMap((webhook) => webhook.rules).filter(({ operations }) => operations.includes('DELETE'));
  const resources = rules.map(async ({ apiGroups: [group = ''], resources: [plural] }) => {
    const served = await cluster.discovery.group(group).catch(() => []);
    return served.find((resource) => resource.plural === plural) ?? [];
  });
  return (await Promise.all(resources)).flat();
}
