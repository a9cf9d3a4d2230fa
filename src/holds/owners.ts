import type { RecordedOptions } from '../api/record.ts';
import { hasCode } from '../kube/errors.ts';
import { describeObject, identityOf, isTerminating, kindKey, type Identity, type KubeObject } from '../kube/objects.ts';
import { selectorText } from '../kube/selector.ts';
import type { DeletionRule } from '../policy/deletion-rule.ts';
import { isExcluded, type Snapshot, type Subject } from '../views/snapshot.ts';
import { readMetadata, type View } from '../views/view.ts';
import { isNothing, merged, NOTHING, orDoubt, type Doubt, type Finding, type Hold, type Search } from './hold.ts';
import { policyHolds } from './policy-holds.ts';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from './waiting.ts';

/** For compatibility, the API server orphans what these own unless the request says otherwise. */
const ORPHANING_BY_DEFAULT = new Set(['/ReplicationController', 'batch/Job']);

/** The holds that the garbage collector would meet after this owner's deletion, and that would not end with it. */
export async function ownedHolds(
  snapshot: Snapshot,
  { object, options = {} }: Subject & { readonly options?: RecordedOptions },
  { counts }: Search,
): Promise<Finding> {
  const rules = snapshot.rules.policiesForOwner(object).filter(counts);
  if (rules.length === 0 || isExcluded(snapshot, object) || orphans(object, options)) return NOTHING;
  const cascade = new Cascade(snapshot.view, object);
  const findings = rules.map((rule) => orDoubt(rule, identityOf(object), holdsInCascade(snapshot, rule, cascade)));
  const { holds, doubts } = merged(await Promise.all(findings));
  return {
    holds: holds.map((hold) => ({ ...hold, contained: true, owned: true })),
    doubts: doubts.map((doubt) => ({ ...doubt, contained: true, owned: true })),
  };
}

/** The API server's order: the request's options, then the object's finalizers, then the kind's default. */
function orphans(object: KubeObject, { propagationPolicy, orphanDependents }: RecordedOptions): boolean {
  if (orphanDependents !== undefined) return orphanDependents;
  if (propagationPolicy !== undefined) return propagationPolicy === 'Orphan';
  const finalizer = object.metadata.finalizers?.find(
    (name) => name === ORPHAN_FINALIZER || name === FOREGROUND_FINALIZER,
  );
  return finalizer ? finalizer === ORPHAN_FINALIZER : ORPHANING_BY_DEFAULT.has(kindKey(object));
}

async function holdsInCascade(snapshot: Snapshot, rule: DeletionRule, cascade: Cascade): Promise<Finding> {
  const { view } = snapshot;
  const { namespace } = cascade.root.metadata;
  const resource = await view.resource(rule.target, rule);
  // A namespaced object can own only what is in its namespace.
  if (!resource || (namespace && !resource.namespaced)) return NOTHING;
  const labelSelector = selectorText(rule.target.selector);
  const listed = await view.list(resource, { namespace, labelSelector, metadataOnly: rule.metadataOnly });
  const owned = listed.filter(
    (object) => object.metadata.ownerReferences?.length && !isTerminating(object) && !isExcluded(snapshot, object),
  );
  const lasting = async (object: KubeObject): Promise<Finding> => {
    // Holds first: an object that is free raises no doubt, whoever owns it.
    const finding = await orDoubt(
      rule,
      identityOf(object),
      policyHolds(snapshot, rule, { object, whole: true }, 'all'),
    );
    if (isNothing(finding) || !(await cascade.takes(identityOf(object)))) return NOTHING;
    const survives = async <T extends Hold | Doubt>(each: T): Promise<T[]> =>
      each.holder && (each.holder.terminating || (await cascade.takes(each.holder))) ? [] : [each];
    return {
      holds: (await Promise.all(finding.holds.map(survives))).flat(),
      doubts: (await Promise.all(finding.doubts.map(survives))).flat(),
    };
  };
  return merged(await Promise.all(owned.map((object) => orDoubt(rule, identityOf(object), lasting(object)))));
}

/** What the garbage collector takes with one object: that whose every owner goes with it, or is gone already. */
class Cascade {
  readonly root: KubeObject;
  readonly #view: View;

  constructor(view: View, root: KubeObject) {
    this.#view = view;
    this.root = root;
  }

  /** Throws if that turns on an owner that cannot be read. */
  async takes(object: Identity): Promise<boolean> {
    const rootUid = this.root.metadata.uid;
    /** By UID, the owners of each of the object's ancestors that still exists. */
    const ownersOf = new Map<string | undefined, readonly string[]>();
    const seen = new Set([rootUid]);
    let failure: Error | undefined;
    for (let generation = [object]; generation.length > 0;) {
      const reads = generation.map(async (each): Promise<Identity[]> => {
        if (seen.has(each.uid ?? '')) return [];
        seen.add(each.uid ?? '');
        const stored = await readMetadata(this.#view, each).catch(
          (cause: unknown) => void (failure = unreadable(each, cause)),
        );
        if (!stored) return [];
        const { namespace, ownerReferences = [] } = stored.metadata;
        ownersOf.set(
          each.uid,
          ownerReferences.map(({ uid }) => uid),
        );
        return ownerReferences.map((owner) => ({ ...owner, namespace }));
      });
      generation = (await Promise.all(reads)).flat();
    }
    // At the most: an owner that could not be read is taken to go too.
    const mayGo = goneWith(rootUid, ownersOf).has(object.uid);
    if (failure && (mayGo || !ownersOf.has(object.uid))) throw failure;
    const descends = object.uid === rootUid || [...ownersOf.values()].some((owners) => owners.includes(rootUid));
    return mayGo && descends;
  }
}

/** Objects that own each other in a cycle are never collected, and so never get into the set. */
function goneWith(root: string, ownersOf: ReadonlyMap<string | undefined, readonly string[]>): Set<string | undefined> {
  const gone = new Set<string | undefined>([root]);
  // Ancestors were found last, so one pass from the end settles a plain chain.
  const entries = [...ownersOf].toReversed();
  for (let size = 0; size < gone.size;) {
    size = gone.size;
    for (const [uid, owners] of entries)
      if (owners.length > 0 && owners.every((owner) => gone.has(owner) || !ownersOf.has(owner))) gone.add(uid);
  }
  return gone;
}

function unreadable(owner: Identity, cause: unknown): Error {
  const fix = hasCode(cause, 403)
    ? '; list that kind in spec.owners too, and grant what `kubectl hold rbac` prints'
    : '';
  return new Error(`its chain of owners goes through ${describeObject(owner)}, which could not be read${fix}`, {
    cause,
  });
}
