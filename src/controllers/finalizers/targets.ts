import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../api/digest.ts';
import { finalizersCarried } from '../../cleanup/steps.ts';
import { messageOf } from '../../kube/errors.ts';
import { Informer } from '../../kube/informer.ts';
import { Listeners } from '../../kube/listeners.ts';
import { groupBy } from '../../kube/maps.ts';
import { addressKey, isTerminating, type Address, type KubeObject, type Resource } from '../../kube/objects.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { homeOf } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';
import { backfillPatch } from './patches.ts';

/** A policy that Kubehold acts on, and the resource that it targets. */
export interface ActivePolicy {
  readonly rule: FinalizerRule;
  readonly resource: Resource;
}

/** What the watches suggest that a policy has to do for an object. Whoever acts on it reads the object again. */
export interface Task extends ActivePolicy, Address {
  /** Names the policy and the object. */
  readonly key: string;
  readonly uid: string;
  readonly job: 'inject' | 'disown' | 'clean up' | 'undecided';
  readonly terminatingSince: string | undefined;
  /** Why it is undecided. */
  readonly doubt: string | undefined;
}

/** What one policy makes of an object, leaving out the namespace's labels, which change without the object. */
interface Observation {
  /** A string is the reason why that cannot be told. */
  readonly selected: boolean | string;
  readonly injected: boolean;
  readonly carries: boolean;
  /** Of a terminating object: changes when its dependents may have. */
  readonly keys?: string;
}

/** All that is kept of an object. */
interface Entry extends Address {
  readonly uid: string;
  readonly home: string | undefined;
  readonly terminatingSince: string | undefined;
  /** In the order of the watch's policies. */
  readonly observations: readonly Observation[];
}

interface KindWatch {
  readonly policies: readonly WatchedPolicy[];
  readonly informer: Informer<Entry>;
}

interface WatchedPolicy extends ActivePolicy {
  readonly tasks: Map<string, Task>;
  isListed: boolean;
}

/** Most objects need nothing, and share one of these. */
const INJECTED: Observation = { selected: true, injected: true, carries: true };
const UNRELATED: Observation = { selected: false, injected: false, carries: false };

export function policyUidIn(taskKey: string): string {
  return taskKey.slice(0, taskKey.indexOf('/'));
}

/** One watch on each kind that FinalizerPolicies target. It has no selector, so that it sees what stops matching. */
export class Targets {
  readonly #context: ControllerContext;
  readonly #watches = new Map<string, KindWatch>();
  readonly #followed = new Map<string, WatchedPolicy>();
  readonly #taskListeners = new Listeners<[key: string, task: Task | undefined]>();
  readonly #policyListeners = new Listeners<[policyUid: string]>();
  /** Called when a task appears, ends or may have changed. */
  readonly onTask = this.#taskListeners.add;
  /** Called when a policy's targets have first been listed, and when it is no longer acted on. */
  readonly onPolicy = this.#policyListeners.add;

  constructor(context: ControllerContext) {
    this.#context = context;
    context.cluster.namespaces.onChange((now, before) => {
      if (!now || isDeepStrictEqual(now.labels, before?.labels)) return;
      for (const { policies, informer } of this.#watches.values()) {
        if (!policies.some(({ rule }) => rule.target.namespaceSelector)) continue;
        for (const entry of informer.values()) if (entry.home === now.name) this.#judge(policies, entry, entry);
      }
    }, context.signal);
  }

  /** Undefined unless the policy is acted on. */
  active(policyUid: string): ActivePolicy | undefined {
    return this.#followed.get(policyUid);
  }

  task(key: string): Task | undefined {
    return this.#followed.get(policyUidIn(key))?.tasks.get(key);
  }

  /** Undefined until the policy's targets have been listed. */
  tasksOf(policyUid: string): Task[] | undefined {
    const followed = this.#followed.get(policyUid);
    return followed?.isListed ? [...followed.tasks.values()] : undefined;
  }

  allTasks(): Task[] {
    return [...this.#followed.values()].flatMap(({ tasks }) => [...tasks.values()]);
  }

  /** Acts for exactly these from now on. A kind whose policies change is listed again, as no objects were kept. */
  follow(wanted: readonly ActivePolicy[]): void {
    const byKind = groupBy(wanted, ({ resource }) => `${resource.apiVersion} ${resource.plural}`);
    for (const [key, { policies, informer }] of this.#watches) {
      if (versionsOf(byKind.get(key) ?? []) === versionsOf(policies)) continue;
      informer.watch.stop();
      this.#watches.delete(key);
      for (const { rule, tasks } of policies) {
        this.#followed.delete(rule.identity.uid);
        for (const taskKey of tasks.keys()) this.#taskListeners.emit(taskKey, undefined);
        this.#policyListeners.emit(rule.identity.uid);
      }
    }
    // A finalizer that was left to another policy may be free now.
    for (const task of this.allTasks()) if (task.job !== 'inject') this.#taskListeners.emit(task.key, task);
    for (const [key, active] of byKind) if (!this.#watches.has(key)) this.#watch(key, active);
  }

  #watch(key: string, active: readonly ActivePolicy[]): void {
    const resource = active[0]?.resource;
    if (!resource) return;
    const policies = active.map((each): WatchedPolicy => ({ ...each, tasks: new Map(), isListed: false }));
    for (const each of policies) this.#followed.set(each.rule.identity.uid, each);
    const metadataOnly = policies.every(({ rule }) => rule.metadataOnly);
    const informer = new Informer(this.#context, resource, { metadataOnly }, (object) => entryOf(policies, object));
    const watch = { policies, informer };
    this.#watches.set(key, watch);
    informer.onChange((now, before) => {
      const address = now ?? before;
      const isRepeat = now?.terminatingSince && isDeepStrictEqual(now, before);
      if (address && !isRepeat && this.#watches.get(key) === watch) this.#judge(policies, address, now);
    });
    void informer.start().synced.then(() => {
      for (const each of policies) {
        each.isListed = true;
        this.#policyListeners.emit(each.rule.identity.uid);
      }
    });
  }

  #judge(policies: readonly WatchedPolicy[], address: Address, entry: Entry | undefined): void {
    for (const [index, { rule, resource, tasks }] of policies.entries()) {
      const key = `${rule.identity.uid}/${addressKey(address)}`;
      const observation = entry?.observations[index];
      const job = entry && observation && this.#jobOf(rule, entry, observation);
      if (job) {
        const { namespace, name, uid, terminatingSince } = entry;
        const doubt = typeof observation.selected === 'string' ? observation.selected : undefined;
        const task = { key, rule, resource, namespace, name, uid, job, terminatingSince, doubt };
        tasks.set(key, task);
        this.#taskListeners.emit(key, task);
      } else if (tasks.delete(key)) {
        this.#taskListeners.emit(key, undefined);
      }
    }
  }

  #jobOf(rule: FinalizerRule, { home, terminatingSince }: Entry, observation: Observation): Task['job'] | undefined {
    const { boundaries, cluster } = this.#context;
    let { selected } = observation;
    if (home !== undefined) {
      if (boundaries.excludedNamespaces.has(home)) return undefined;
      const { namespaceSelector } = rule.target;
      const namespace = cluster.namespaces.get({ name: home });
      // The namespace's own event, when it comes, brings us back.
      if (namespaceSelector && !namespace) return undefined;
      if (!matchesSelector(namespaceSelector, namespace?.labels)) selected = false;
    }
    if (terminatingSince) {
      const isOurs = observation.carries && rule.cleanup.length > 0 && (selected !== false || rule.owned);
      return isOurs ? 'clean up' : undefined;
    }
    if (typeof selected === 'string') return 'undecided';
    if (selected) return observation.injected ? undefined : 'inject';
    return rule.owned && observation.carries ? 'disown' : undefined;
  }
}

function versionsOf(policies: readonly ActivePolicy[]): string {
  const versions = policies.map(({ rule }) => `${rule.identity.uid} ${rule.object.metadata.generation}`);
  return versions.sort().join();
}

function entryOf(policies: readonly ActivePolicy[], object: KubeObject): Entry {
  const { namespace, name, uid, deletionTimestamp: terminatingSince } = object.metadata;
  const observations = policies.map(({ rule }) => observe(rule, object));
  return { namespace, name, uid, home: homeOf(object), terminatingSince, observations };
}

function observe(rule: FinalizerRule, object: KubeObject): Observation {
  const carries = finalizersCarried(rule, object).length > 0;
  try {
    if (!rule.target.matches(object)) return carries ? { ...UNRELATED, carries } : UNRELATED;
    if (isTerminating(object)) {
      const keys = digestOf(rule.cleanup.map(({ relation }) => relation.targetKeys.read(object, relation.others)));
      return { ...INJECTED, carries, keys };
    }
    return backfillPatch(rule, object).length === 0 ? INJECTED : { selected: true, injected: false, carries };
  } catch (error) {
    return { selected: messageOf(error), injected: false, carries };
  }
}
