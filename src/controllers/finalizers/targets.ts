import { isDeepStrictEqual } from 'node:util';
import { digestOf } from '../../api/digest.ts';
import { finalizersCarried } from '../../holds/cleanup.ts';
import { homeOf } from '../../holds/situation.ts';
import { messageOf } from '../../kube/errors.ts';
import { Mirror } from '../../kube/mirror.ts';
import { addressKey, isTerminating } from '../../kube/objects.ts';
import type { Address, KubeObject, Resource } from '../../kube/objects.ts';
import { matchesSelector } from '../../kube/selector.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import type { ControllerContext } from '../context.ts';
import { equipPatch } from './patches.ts';

/** A policy that Kubehold acts on, and the resource that it targets. */
export interface Aimed {
  readonly rule: FinalizerRule;
  readonly resource: Resource;
}

/** What the watches suggest that a policy has to do for an object. Whoever acts on it reads the object again. */
export interface Task extends Address {
  /** Names the policy and the object. */
  readonly key: string;
  readonly uid: string;
  readonly job: 'equip' | 'disown' | 'clean up' | 'undecided';
  readonly terminatingSince: string | undefined;
  /** Why it is undecided. */
  readonly doubt: string | undefined;
}

/** What one policy makes of an object, leaving out the namespace's labels, which change without the object. */
interface Sighting {
  /** A string is the reason why that cannot be told. */
  readonly selected: boolean | string;
  readonly equipped: boolean;
  readonly carries: boolean;
  /** Of a terminating object: changes when its dependents may have. */
  readonly keys?: string;
}

/** All that is kept of an object. */
interface Entry extends Address {
  readonly uid: string;
  readonly home: string | undefined;
  readonly terminatingSince: string | undefined;
  /** In the order of the watch's rules. */
  readonly sightings: readonly Sighting[];
}

interface KindWatch {
  readonly rules: readonly FinalizerRule[];
  readonly mirror: Mirror<Entry>;
}

interface Followed extends Aimed {
  readonly tasks: Map<string, Task>;
  isListed: boolean;
}

/** Most objects need nothing, and share one of these. */
const EQUIPPED: Sighting = { selected: true, equipped: true, carries: true };
const UNRELATED: Sighting = { selected: false, equipped: false, carries: false };

export function policyUidIn(taskKey: string): string {
  return taskKey.slice(0, taskKey.indexOf('/'));
}

/** One watch on each kind that FinalizerPolicies target. It has no selector, so that it sees what stops matching. */
export class Targets {
  readonly #context: ControllerContext;
  readonly #watches = new Map<string, KindWatch>();
  readonly #taskListeners: ((key: string, task: Task | undefined) => void)[] = [];
  readonly #policyListeners: ((policyUid: string) => void)[] = [];
  readonly #followed = new Map<string, Followed>();

  constructor(context: ControllerContext) {
    this.#context = context;
    context.cluster.namespaces.onChange((now, before) => {
      if (!now || isDeepStrictEqual(now.labels, before?.labels)) return;
      for (const { rules, mirror } of this.#watches.values()) {
        if (!rules.some(({ target }) => target.namespaceSelector)) continue;
        for (const entry of mirror.values()) if (entry.home === now.name) this.#judge(rules, entry, entry);
      }
    }, context.signal);
  }

  /** Called when a task appears, ends or may have changed. */
  onTask(listener: (key: string, task: Task | undefined) => void): void {
    this.#taskListeners.push(listener);
  }

  /** Called when a policy's targets have first been listed, and when it is no longer acted on. */
  onPolicy(listener: (policyUid: string) => void): void {
    this.#policyListeners.push(listener);
  }

  /** Undefined unless the policy is acted on. */
  aimed(policyUid: string): Aimed | undefined {
    return this.#followed.get(policyUid);
  }

  task(key: string): (Aimed & { readonly task: Task }) | undefined {
    const followed = this.#followed.get(policyUidIn(key));
    const task = followed?.tasks.get(key);
    return followed && task && { rule: followed.rule, resource: followed.resource, task };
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
  follow(policies: readonly Aimed[]): void {
    const byKind = new Map<string, Aimed[]>();
    for (const aimed of policies) {
      const key = `${aimed.resource.apiVersion} ${aimed.resource.plural}`;
      byKind.set(key, [...(byKind.get(key) ?? []), aimed]);
    }
    for (const [key, { rules, mirror }] of this.#watches) {
      const wanted = byKind.get(key)?.map(({ rule }) => rule) ?? [];
      if (versionsOf(wanted) === versionsOf(rules)) continue;
      mirror.watch.stop();
      this.#watches.delete(key);
      for (const { identity } of rules) this.#drop(identity.uid);
    }
    // A finalizer that was left to another policy may be free now.
    for (const task of this.allTasks()) if (task.job !== 'equip') this.#tell(task.key, task);
    for (const [key, aimed] of byKind) if (!this.#watches.has(key)) this.#watch(key, aimed);
  }

  #drop(policyUid: string): void {
    const keys = this.#followed.get(policyUid)?.tasks.keys() ?? [];
    this.#followed.delete(policyUid);
    for (const key of keys) this.#tell(key, undefined);
    for (const listener of this.#policyListeners) listener(policyUid);
  }

  #watch(key: string, policies: readonly Aimed[]): void {
    const resource = policies[0]?.resource;
    if (!resource) return;
    const rules = policies.map(({ rule }) => rule);
    const followed = policies.map((aimed): Followed => ({ ...aimed, tasks: new Map(), isListed: false }));
    for (const each of followed) this.#followed.set(each.rule.identity.uid, each);
    const metadataOnly = rules.every((rule) => rule.metadataOnly);
    const mirror = new Mirror<Entry>(this.#context, resource, { metadataOnly }, (object) => entryOf(rules, object));
    const watch = { rules, mirror };
    this.#watches.set(key, watch);
    mirror.onChange((now, before) => {
      const address = now ?? before;
      const isRepeat = now?.terminatingSince && isDeepStrictEqual(now, before);
      if (address && !isRepeat && this.#watches.get(key) === watch) this.#judge(rules, address, now);
    });
    void mirror.start().synced.then(() => {
      for (const each of followed) {
        each.isListed = true;
        for (const listener of this.#policyListeners) listener(each.rule.identity.uid);
      }
    });
  }

  #judge(rules: readonly FinalizerRule[], address: Address, entry: Entry | undefined): void {
    for (const [index, rule] of rules.entries()) {
      const tasks = this.#followed.get(rule.identity.uid)?.tasks;
      const key = `${rule.identity.uid}/${addressKey(address)}`;
      const sighting = entry?.sightings[index];
      const job = entry && sighting && this.#jobOf(rule, entry, sighting);
      if (job) {
        const { namespace, name, uid, terminatingSince } = entry;
        const doubt = typeof sighting.selected === 'string' ? sighting.selected : undefined;
        const task = { key, namespace, name, uid, job, terminatingSince, doubt };
        tasks?.set(key, task);
        this.#tell(key, task);
      } else if (tasks?.delete(key)) {
        this.#tell(key, undefined);
      }
    }
  }

  #jobOf(rule: FinalizerRule, { home, terminatingSince }: Entry, sighting: Sighting): Task['job'] | undefined {
    const { boundaries, cluster } = this.#context;
    let { selected } = sighting;
    if (home !== undefined) {
      if (boundaries.excludedNamespaces.has(home)) return undefined;
      const { namespaceSelector } = rule.target;
      const namespace = cluster.namespaces.get({ name: home });
      // The namespace's own event, when it comes, brings us back.
      if (namespaceSelector && !namespace) return undefined;
      if (!matchesSelector(namespaceSelector, namespace?.labels)) selected = false;
    }
    if (terminatingSince) {
      const isOurs = sighting.carries && rule.cleanup.length > 0 && (selected !== false || rule.owned);
      return isOurs ? 'clean up' : undefined;
    }
    if (typeof selected === 'string') return 'undecided';
    if (selected) return sighting.equipped ? undefined : 'equip';
    return rule.owned && sighting.carries ? 'disown' : undefined;
  }

  #tell(key: string, task: Task | undefined): void {
    for (const listener of this.#taskListeners) listener(key, task);
  }
}

function versionsOf(rules: readonly FinalizerRule[]): string {
  return rules
    .map(({ identity, object }) => `${identity.uid} ${object.metadata.generation}`)
    .sort()
    .join();
}

function entryOf(rules: readonly FinalizerRule[], object: KubeObject): Entry {
  const { namespace, name, uid, deletionTimestamp: terminatingSince } = object.metadata;
  const sightings = rules.map((rule) => sight(rule, object));
  return { namespace, name, uid, home: homeOf(object), terminatingSince, sightings };
}

function sight(rule: FinalizerRule, object: KubeObject): Sighting {
  const carries = finalizersCarried(rule, object).length > 0;
  try {
    if (!rule.target.matches(object)) return carries ? { ...UNRELATED, carries } : UNRELATED;
    if (isTerminating(object)) {
      const keys = digestOf(rule.cleanup.map(({ relation }) => relation.targetKeys.read(object, relation.others)));
      return { ...EQUIPPED, carries, keys };
    }
    return equipPatch(rule, object).length === 0 ? EQUIPPED : { selected: true, equipped: false, carries };
  } catch (error) {
    return { selected: messageOf(error), equipped: false, carries };
  }
}
