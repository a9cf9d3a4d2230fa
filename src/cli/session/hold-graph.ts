import type { Decision } from '../../decisions/decision.ts';
import { isContainer } from '../../holds/containment.ts';
import type { Hold, Holder } from '../../holds/hold.ts';
import { groupBy } from '../../kube/maps.ts';
import { describeObject, identityOf, kindKey, type Identity, type Kind, type KubeObject } from '../../kube/objects.ts';
import { MAX_GETS } from '../../views/live-reads.ts';
import { readSubject, type Snapshot, type Subject } from '../../views/snapshot.ts';
import { byText } from '../terminal/layout.ts';
import type { Examiner } from './examiner.ts';

export interface Node {
  readonly identity: Identity & { readonly uid: string };
  /** Absent if it could not be read. */
  readonly object?: KubeObject | undefined;
  readonly decision?: Decision;
  readonly holds: readonly Hold[];
}

/** Some objects, what holds them, what holds those, and so on. */
export class HoldGraph {
  readonly examiner: Examiner;
  readonly #nodes = new Map<string, Node>();

  private constructor(examiner: Examiner) {
    this.examiner = examiner;
  }

  static async around(examiner: Examiner, subjects: readonly Subject[]): Promise<HoldGraph> {
    const graph = new HoldGraph(examiner);
    for (let level = subjects; level.length > 0;) level = await graph.#add(level);
    return graph;
  }

  /** Every object of a guarded kind in the namespace or, without one, in the cluster. */
  static async within(examiner: Examiner, namespace: string | undefined): Promise<HoldGraph> {
    const { rules, view } = examiner.snapshot;
    const { policies, wildcardLocks, usages, lapsed } = rules;
    const locked = wildcardLocks.map(
      async ({ title, target }) => (await examiner.attempt(title, view.expand(target))) ?? [],
    );
    const nearby = usages.filter(({ of }) => !namespace || of.namespace === namespace);
    const kinds = [
      ...policies.map(({ target }) => target),
      ...(await Promise.all(locked)).flat(),
      ...nearby.map(({ of }) => of),
      ...lapsed.map(({ enforced }) => enforced),
    ];
    const lists = [...new Map(kinds.map((kind) => [kindKey(kind), kind])).values()].map(
      async (kind) => (await examiner.attempt(kind.kind, listSubjects(examiner.snapshot, kind, namespace))) ?? [],
    );
    return HoldGraph.around(examiner, (await Promise.all(lists)).flat());
  }

  nodes(): Node[] {
    return [...this.#nodes.values()].sort(byText(({ identity }) => describeObject(identity)));
  }

  node(identity: Node['identity']): Node {
    return this.#nodes.get(identity.uid) ?? { identity, holds: [] };
  }

  /** Whether the held object also holds its holder, directly or not, by holds that refuse. */
  isInCycle(hold: Hold): boolean {
    if (!hold.holder || !this.examiner.refuses(hold)) return false;
    const reached = new Set([hold.holder.uid]);
    for (const uid of reached) {
      for (const next of this.#nodes.get(uid)?.holds ?? []) {
        if (next.holder && this.examiner.refuses(next)) reached.add(next.holder.uid);
      }
    }
    return reached.has(hold.on.uid ?? '');
  }

  /** Returns the holders that are new. */
  async #add(subjects: readonly Subject[]): Promise<Subject[]> {
    const examined = subjects.map(async (subject) => {
      const node = { identity: identityOf(subject.object), object: subject.object };
      const decision = await this.examiner.decide(subject);
      const holds = this.examiner.holdsIn(decision);
      this.#nodes.set(node.identity.uid, { ...node, decision, holds });
      return holds.flatMap(({ holder }) => holder ?? []);
    });
    const holders = (await Promise.all(examined)).flat().filter(({ uid }) => !this.#nodes.has(uid));
    const distinct = new Map(holders.map((holder) => [holder.uid, holder]));
    for (const { terminating: _, ...identity } of distinct.values())
      this.#nodes.set(identity.uid, { identity, holds: [] });
    const groups = groupBy(distinct.values(), (holder) => `${kindKey(holder)} ${holder.namespace}`);
    return (await Promise.all([...groups.values()].map((group) => this.#read(group)))).flat();
  }

  /** The holders are of one kind and namespace. */
  async #read(holders: readonly [Holder, ...Holder[]]): Promise<Subject[]> {
    const { snapshot } = this.examiner;
    const [first] = holders;
    const read = async (): Promise<(Subject | undefined)[]> => {
      if (holders.length > MAX_GETS) return listSubjects(snapshot, first, first.namespace);
      const resource = await snapshot.view.resource(first, { metadataOnly: true });
      return resource ? Promise.all(holders.map((holder) => readSubject(snapshot, resource, holder))) : [];
    };
    const matters = isContainer(first) || holders.some((holder) => snapshot.rules.guards(holder));
    const subjects = await (matters
      ? this.examiner.attempt(`what holds a ${first.kind}`, read())
      : read().catch(() => []));
    const wanted = new Set(holders.map(({ uid }) => uid));
    return (subjects ?? []).flatMap((subject) => (subject && wanted.has(subject.object.metadata.uid) ? [subject] : []));
  }
}

/** As `readSubject`, for all objects of a kind. */
async function listSubjects({ rules, view }: Snapshot, kind: Kind, namespace: string | undefined): Promise<Subject[]> {
  const reader = rules.policiesFor(kind).find(({ metadataOnly }) => !metadataOnly);
  const inReadersVersion = reader && (await view.resource(reader.target).catch(() => undefined));
  const resource = inReadersVersion ?? (await view.resource(kind, { metadataOnly: true }));
  if (!resource || (namespace && !resource.namespaced)) return [];
  const whole = Boolean(inReadersVersion);
  return (await view.list(resource, { namespace, metadataOnly: !whole })).map((object) => ({ object, whole }));
}
