import pMap from 'p-map';
import { hasCode } from '../kube/errors.ts';
import {
  controllerOf,
  isTerminating,
  kindKey,
  type Identity,
  type KubeObject,
  type OwnerReference,
} from '../kube/objects.ts';
import type { DeletionRule } from '../policy/deletion-rule.ts';
import { isFailure, rowOf } from '../policy/projection.ts';
import type { Relation } from '../policy/relation.ts';
import { asTarget, type Snapshot, type Subject } from '../views/snapshot.ts';
import type { View } from '../views/view.ts';
import type { Hold } from './hold.ts';
import { earlierTemplate, rollsOut } from './rollouts.ts';
import { ORPHAN_FINALIZER } from './waiting.ts';

/** What is to become of an object's holders. In both of the last two, every one of them is leaving. */
export type Outlook =
  | { readonly is: 'staying'; readonly hold: Hold }
  /** Some belong to an earlier revision of a workload, and last for as long as its rollout does. */
  | { readonly is: 'superseded' }
  /** Each is terminating or gone, or has an owner that is. Also where there is none. */
  | { readonly is: 'going' };

/** Each holder is one GET, and a rollout has as many as it has Pods. */
const HOLDERS_AT_ONCE = 16;

/** Owner references can form a loop. The longest built-in chain has three objects. */
const MAX_OWNERS = 10;

/** A holder stays unless it is shown to be leaving. Throws only if a read fails in a way that may pass. */
export async function outlookOf({ view }: Snapshot, subject: Subject, holds: readonly Hold[]): Promise<Outlook> {
  let outlook: Outlook = { is: 'going' };
  const judge = async (hold: Hold): Promise<void> => {
    if (outlook.is === 'staying') return;
    const is = await fateOf(view, subject, hold).catch(ifForbidden('staying' as const));
    outlook = longerOf(outlook, is === 'staying' ? { is, hold } : { is });
  };
  // The first by itself: it is the one that a refusal has read already, and it usually settles the matter.
  for (const batch of [holds.slice(0, 1), holds.slice(1)]) await pMap(batch, judge, { concurrency: HOLDERS_AT_ONCE });
  return outlook;
}

/** False in any doubt. */
export function areAllLeaving(snapshot: Snapshot, subject: Subject, holds: readonly Hold[]): Promise<boolean> {
  return outlookOf(snapshot, subject, holds).then(
    ({ is }) => is !== 'staying',
    () => false,
  );
}

function longerOf(first: Outlook, second: Outlook): Outlook {
  return first.is === 'staying' || second.is === 'going' ? first : second;
}

async function fateOf(view: View, subject: Subject, { rule, holder, contained }: Hold): Promise<Outlook['is']> {
  if (!holder || contained) return 'staying';
  if (holder.terminating) return 'going';
  const target = rule.type === 'deletion' ? await asTarget(view, rule, subject) : undefined;
  const references = new References(rule.type === 'deletion' ? rule : undefined, target);
  const first = await references.read(view, holder);
  if (first === 'unknown') return 'staying';
  // The index names holders that may have let go a moment ago.
  if (first === 'gone' || isTerminating(first) || references.isAbsentFrom(first)) return 'going';

  let fate: Outlook['is'] = 'staying';
  let made = first;
  for (let depth = 0; depth < MAX_OWNERS; depth++) {
    const { namespace, ownerReferences = [] } = made.metadata;
    const read = (owner: OwnerReference): ReturnType<References['read']> =>
      references.read(view, { ...owner, namespace }).catch(ifForbidden('unknown' as const));
    const controller = controllerOf(made);
    const owner = controller ? await read(controller) : 'unknown';
    if (owner === 'unknown') break;
    if (owner === 'gone' || isTerminating(owner)) {
      // The garbage collector spares an object for as long as any of its owners is there.
      return (await Promise.all(ownerReferences.map(read))).every(takesDependents) ? 'going' : 'staying';
    }
    if (fate === 'staying' && rollsOut(owner) && references.isAbsentFrom(owner) && references.covers(owner)) {
      const earlier = await earlierTemplate(view, made, owner);
      if (earlier && references.isIn(earlier)) fate = 'superseded';
    }
    made = owner;
  }
  return fate;
}

function takesDependents(owner: KubeObject | 'gone' | 'unknown'): boolean {
  if (typeof owner === 'string') return owner === 'gone';
  return isTerminating(owner) && !owner.metadata.finalizers?.includes(ORPHAN_FINALIZER);
}

function ifForbidden<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, 403, 405)) return answer;
    throw error;
  };
}

/** Which objects refer to one target, under one policy. Without a policy it knows of none either way. */
class References {
  readonly #relations: readonly Relation[];
  readonly #target: KubeObject | undefined;

  constructor(rule: DeletionRule | undefined, target: KubeObject | undefined) {
    this.#relations = rule && target ? rule.relations : [];
    this.#target = target;
  }

  /** In the form that the policy reads its kind in, or else its metadata. */
  async read(view: View, identity: Identity): Promise<KubeObject | 'gone' | 'unknown'> {
    const reader = this.#on(identity).find((relation) => !relation.projection(true).metadataOnly);
    const options = { metadataOnly: !reader };
    const resource = await view.resource(reader?.others ?? identity, options);
    if (!resource || (resource.namespaced && !identity.namespace)) return 'unknown';
    const object = await view.get(resource, identity, options);
    return object && object.metadata.uid === identity.uid ? object : 'gone';
  }

  isIn(object: KubeObject): boolean {
    return this.#answers(object).includes('yes');
  }

  isAbsentFrom(object: KubeObject): boolean {
    const answers = this.#answers(object);
    return answers.length > 0 && answers.every((answer) => answer === 'no');
  }

  /** Whether the policy would count a reference in this object, if it had one. An owner's labels say nothing of its template's. */
  covers(object: KubeObject): boolean {
    return this.#on(object).every(({ others, isBySelector }) => !isBySelector && others.matches(object));
  }

  #answers(object: KubeObject): ('yes' | 'no' | 'unknown')[] {
    return this.#on(object).map((relation) => {
      const query = this.#target && relation.query(this.#target);
      if (!query) return 'no';
      if (!query.projection.metadataOnly && relation.others.apiVersion !== object.apiVersion) return 'unknown';
      const link = query.pick(rowOf(query.projection, object));
      if (!link) return 'no';
      return isFailure(link) ? 'unknown' : 'yes';
    });
  }

  #on(kind: Pick<Identity, 'apiVersion' | 'kind'>): Relation[] {
    return this.#relations.filter(({ others }) => kindKey(others) === kindKey(kind));
  }
}
