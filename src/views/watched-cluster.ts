import { isDeepStrictEqual } from 'node:util';
import type { DeletionBudgetStatus } from '../api/deletion-budget.ts';
import { FROZEN_ANNOTATION } from '../api/names.ts';
import { isAllowed } from '../kube/access.ts';
import type { Discovery } from '../kube/discovery.ts';
import { Informer } from '../kube/informer.ts';
import type { WatchContext } from '../kube/list-watch.ts';
import { Listeners } from '../kube/listeners.ts';
import {
  groupOf,
  identityOf,
  isTerminating,
  kindKey,
  type Kind,
  type KubeObject,
  type Resource,
} from '../kube/objects.ts';
import { CRDS, groupInName, NAMESPACES } from '../kube/resources.ts';
import { backOff, pause } from '../kube/time.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import type { Rule } from '../policy/compile.ts';
import type { Projection } from '../policy/projection.ts';
import { sharedProjections, type Side } from '../policy/usage-rule.ts';
import { caughtUp } from './caught-up-index.ts';
import { DeletionRuns } from './deletion-runs.ts';
import { LiveReads, type Hints, type NamespaceState } from './live-reads.ts';
import { LiveView, type ViewOptions } from './live-view.ts';
import { PROVE_EVERY_MS, SealedIndex } from './sealed-index.ts';
import { chooseVersion, UnservedVersion, type View } from './view.ts';
import { topics, type TopicSource } from './wakeups.ts';
import { WatchedIndex, type IndexSpec } from './watched-index.ts';
import { WatchedRules } from './watched-rules.ts';
import { WatchedView } from './watched-view.ts';
import { WriteLog } from './write-log.ts';

/** Discovery follows a CRD by a moment, so it is read once more this long after the CRD's event. */
const DISCOVERY_LAG_MS = 1_000;

/** An API service that was down comes back with no CRD event. */
const UNRESOLVED_RETRY_MS = 3_000;
const LONGEST_UNRESOLVED_RETRY_MS = 60_000;

/** Nor has a kind that arrives through one. Looking costs no request: others refresh discovery when they miss a kind. */
const ABSENT_RETRY_MS = 10_000;

/** How soon to ask again for a label that the index could not take on yet. */
const LABEL_RETRY_MS = 500;

/** Everything that one replica watches, and the views made from it. */
export class WatchedCluster implements TopicSource {
  readonly context: WatchContext;
  readonly discovery: Discovery;
  readonly rules: WatchedRules;
  readonly namespaces: Informer<NamespaceState & { readonly frozen: string | undefined }>;
  /** Resolves once this replica can decide. A kind that cannot be listed does not hold it up. */
  readonly synced: Promise<void>;
  readonly hints: Hints;
  readonly sealedIndex: SealedIndex;
  readonly writes = new WriteLog();
  readonly #index: WatchedIndex;
  readonly #reads: LiveReads;
  readonly #runs: DeletionRuns;
  #unresolvedPlans = 0;
  readonly #forControllers: boolean;
  readonly #topics = new Listeners<[topic: string]>();
  readonly onTopic = this.#topics.add;

  /** Starts watching. Controllers also need the kinds of Usages and cleanup steps indexed, to be woken by them. */
  constructor(context: WatchContext, options: { readonly forControllers: boolean }) {
    const { client } = context;
    this.context = context;
    this.#forControllers = options.forControllers;
    this.discovery = client.discovery;
    this.rules = new WatchedRules(context);
    this.#index = new WatchedIndex(context, this.#topics.emit);
    this.namespaces = new Informer(context, NAMESPACES, { metadataOnly: true }, (object) => ({
      name: object.metadata.name,
      labels: object.metadata.labels ?? {},
      terminating: isTerminating(object),
      frozen: object.metadata.annotations?.[FROZEN_ANNOTATION],
    }));
    const crds = new Informer(context, CRDS, { metadataOnly: true }, ({ metadata: { name, generation } }) => ({
      name,
      generation,
    }));
    this.hints = {
      crdsIn: (group) =>
        crds
          .values()
          .map(({ name }) => name)
          .filter((name) => groupInName(name) === group),
      table: (projection) => this.#index.table(projection),
      indexed: (projection) => this.#index.indexed(projection),
      namespace: (name) => (this.namespaces.watch.live ? this.namespaces.get({ name }) : undefined),
    };
    this.#reads = new LiveReads({
      client,
      discovery: this.discovery,
      hints: this.hints,
      kubeholdMayDelete: (resource, namespace) => isAllowed(client, { verb: 'delete', resource, namespace }),
      onForbidden: () => this.#topics.emit(topics.forbidden),
    });
    this.#runs = new DeletionRuns(this.#reads);

    this.#index.onDeleted((object) => this.writes.noteDeleted(object));
    this.sealedIndex = new SealedIndex({
      rules: () => this.rules.book(),
      live: () => this.live(),
      indexed: (projection) => this.#index.indexed(projection),
      caughtUp: (...of) => caughtUp(client, ...of),
      now: Date.now,
    });

    const planner = new WorkQueue({ ...context, name: 'index', reconcile: () => this.rules.paced(this.#planIndex()) });
    this.rules.onChange((now, before) => {
      if (now?.digest !== before?.digest) planner.add();
      if (holdsDifferently(now, before)) for (const rule of [now, before]) if (rule) this.#announceRule(rule);
    });
    this.namespaces.onChange((now, before) => {
      if (!isDeepStrictEqual(now, before)) this.#topics.emit(topics.namespace((now ?? before)?.name ?? ''));
    });
    void crds.synced.then(() =>
      crds.onChange((now, before) => {
        const isEdited = now !== undefined && before !== undefined && now.generation !== before.generation;
        void this.#rediscover((now ?? before)?.name ?? '', isEdited, planner);
      }),
    );
    this.synced = Promise.all([this.rules.synced, this.namespaces.start().synced, crds.start().synced]).then(
      async () => {
        this.discovery.invalidate();
        if ((await this.#planIndex()) !== DONE) planner.add();
        await this.#index.attempted();
      },
    );
  }

  /** Answers from consistent reads that begin after this call, or are proved to be as new. `deleting` is under review. */
  live(options?: ViewOptions, deleting?: KubeObject): View {
    return new LiveView(this.#reads, options, deleting && this.#runs.readerFor(identityOf(deleting)));
  }

  /** For a replica that serves admission: from now on, `sealedIndex` spares the reads that it can. */
  keepProvingSealed(): void {
    const reconcile = async (): Promise<Outcome> => {
      await this.sealedIndex.prove();
      return againAfter(PROVE_EVERY_MS);
    };
    new WorkQueue({ ...this.context, name: 'sealed-index', reconcile }).add();
  }

  /** Answers from the watches wherever it can. */
  watched(options?: ViewOptions): View {
    return new WatchedView(this.#reads, this.hints, options);
  }

  #announceRule(rule: Rule): void {
    if (rule.type === 'budget') return this.#topics.emit(topics.budgets);
    if (rule.type === 'usage') {
      const { name } = rule.of;
      this.#topics.emit(name === undefined ? topics.rulesFor(rule.of) : topics.usagesOf({ ...rule.of, name }));
    } else {
      for (const kind of [rule.enforced, ...(rule.enforcedTargets ?? []), 'target' in rule && rule.target]) {
        if (kind) this.#topics.emit(topics.rulesFor(kind));
      }
    }
  }

  async #rediscover(crdName: string, isEdited: boolean, planner: WorkQueue): Promise<void> {
    for (const delay of [0, DISCOVERY_LAG_MS]) {
      await pause(delay, this.context.signal);
      this.discovery.invalidate(groupInName(crdName));
      // A new default or conversion changes what its objects say, but not their resourceVersions.
      if (isEdited) this.#index.forget(crdName);
      planner.add();
      this.#topics.emit(topics.kinds);
    }
  }

  async #planIndex(): Promise<Outcome> {
    const book = this.rules.book();
    let failed = false;
    let lacksKind = false;
    const resolve = async (kind: Kind, metadataOnly: boolean): Promise<Resource | undefined> => {
      try {
        const resource = chooseVersion(await this.discovery.group(groupOf(kind.apiVersion)), kind, { metadataOnly });
        lacksKind ||= !resource;
        return resource;
      } catch (error) {
        failed ||= !(error instanceof UnservedVersion);
        return undefined;
      }
    };

    const projections: Projection[] = [];
    const sealed: Projection[] = [];
    const sides: Side[] = [];
    for (const rule of book.all) {
      if (rule.type === 'deletion' || (rule.type === 'finalizer' && this.#forControllers)) {
        const target = await resolve(rule.target, true);
        const relations = rule.type === 'deletion' ? rule.relations : rule.cleanup.map((step) => step.relation);
        if (target) projections.push(...relations.map((relation) => relation.projection(target.namespaced)));
        if (target && rule.type === 'deletion')
          sealed.push(...rule.seals.map(({ relation }) => relation.projection(target.namespaced)));
      } else if (rule.type === 'usage' && this.#forControllers) {
        sides.push(...(rule.by ? [rule.of, rule.by] : [rule.of]));
      }
    }
    for (const projection of sharedProjections(sides)) projections.push(projection);
    const specs: IndexSpec[] = [];
    for (const projection of new Map(projections.map((each) => [each.id, each])).values()) {
      const resource = await resolve(projection.kind, projection.metadataOnly);
      if (resource) specs.push({ resource, projection });
    }
    this.writes.follow(sealed.map((projection) => [kindKey(projection.kind), () => this.#index.table(projection)]));
    this.#unresolvedPlans = failed ? this.#unresolvedPlans + 1 : 0;
    if (!this.#index.setIndexes(specs)) return againAfter(LABEL_RETRY_MS);
    if (failed) return againAfter(backOff(this.#unresolvedPlans, UNRESOLVED_RETRY_MS, LONGEST_UNRESOLVED_RETRY_MS));
    return lacksKind ? againAfter(ABSENT_RETRY_MS) : DONE;
  }
}

/** False for a change of status or metadata that leaves every hold as it was. */
export function holdsDifferently(now: Rule | undefined, before: Rule | undefined): boolean {
  const bearing = (rule: Rule | undefined): unknown[] => [
    rule?.identity.uid,
    rule?.object.metadata.generation,
    rule?.object.metadata.ownerReferences,
    rule?.enforced,
    rule?.enforcedTargets,
    rule?.type === 'usage' && rule.by?.wasSeen,
    rule?.type === 'budget' && (rule.object['status'] as DeletionBudgetStatus | undefined)?.trippedBy,
  ];
  return !isDeepStrictEqual(bearing(now), bearing(before));
}
