import { describeObject, kindKey, type Address, type KubeObject, type Resource } from '../kube/objects.ts';
import type { DeletionRule } from '../policy/deletion-rule.ts';
import { isFailure, rowOf, type Link, type Query, type Row } from '../policy/projection.ts';
import type { Relation } from '../policy/relation.ts';
import type { Seal } from '../policy/sealed-terms.ts';
import { isExcluded, selectorsMatch, type Snapshot } from '../views/snapshot.ts';
import { neverWorked } from './hold.ts';

/** A link that a write adds to a referrer, under a `Sealed` policy. */
export interface Reference {
  readonly rule: DeletionRule;
  readonly seal: Seal;
  /** The referrer, with this link alone. */
  readonly row: Row;
  readonly link: Link;
  readonly isOptional: boolean;
  /** The target's, if the cluster serves it. */
  readonly resource: Resource | undefined;
  /** Where it points. The name is the target's key, and without a namespace any will do. */
  readonly to: Address;
  /** The target, as a message names it. */
  readonly title: string;
}

/** Those that `sent` has and `stored` has not, and that point at a place which their policy covers. */
export async function addedReferences(
  snapshot: Snapshot,
  sent: KubeObject,
  stored: KubeObject | undefined,
): Promise<Reference[]> {
  if (isExcluded(snapshot, sent)) return [];
  const kind = kindKey(sent);
  const added = snapshot.rules.policies.flatMap((rule) =>
    rule.seals
      .filter(({ relation }) => kindKey(relation.others) === kind)
      .map((seal) =>
        addedUnder(snapshot, rule, seal, sent, stored).catch((cause: unknown) => {
          if (neverWorked({ rule, cause })) return [];
          throw cause;
        }),
      ),
  );
  return (await Promise.all(added)).flat();
}

/** Undefined too if the target's key cannot be told. Such a target is never allowed to go, and so needs no claim. */
export function queryIfKnown(relation: Relation, target: KubeObject): Query | undefined {
  try {
    return relation.query(target);
  } catch {
    return undefined;
  }
}

async function addedUnder(
  snapshot: Snapshot,
  rule: DeletionRule,
  seal: Seal,
  sent: KubeObject,
  stored: KubeObject | undefined,
): Promise<Reference[]> {
  const { view } = snapshot;
  const { relation, namesTarget } = seal;
  if (sent.apiVersion !== relation.others.apiVersion) {
    // That version has a webhook of its own, which is sent the object in it.
    const served = await view.resource(relation.others, { metadataOnly: true });
    if (!relation.others.ifServed || served?.apiVersion === relation.others.apiVersion) return [];
  }
  const resource = await view.resource(rule.target, relation.targetKeys);
  // Such a policy has no webhook of its own, and a misspelt kind must not refuse the writes that another has let pass.
  if (!resource && !rule.enforced) return [];
  const projection = relation.projection(resource?.namespaced ?? true);
  const before = stored ? projection.links(stored) : [];
  const known = new Set(before.map(({ key }) => key));
  const row = rowOf(projection, sent);
  const isOwnKind = kindKey(rule.target) === kindKey(sent);
  const ownKeys = new Set(isOwnKind ? queryIfKnown(relation, sent)?.keys : []);
  const references: Reference[] = [];
  for (const link of row.links.filter(({ key }) => !known.has(key))) {
    const slash = link.key.indexOf('/');
    const to = { namespace: link.key.slice(0, slash) || undefined, name: link.key.slice(slash + 1) };
    const target = { ...rule.target, ...to };
    if (namesTarget && isOwnKind && isSamePlace(to, sent.metadata)) continue;
    if (!(await isCovered(snapshot, rule, to))) continue;
    references.push({
      rule,
      seal,
      row: { ...row, links: [link] },
      link,
      // Its own key needs no other target. Where the earlier references are unknown, any may have dangled already.
      isOptional: link.optional === true || ownKeys.has(link.key) || before.some(isFailure),
      resource,
      to,
      title: namesTarget ? describeObject(target) : `a ${target.kind} with the key ${to.name}`,
    });
  }
  return references;
}

function isSamePlace(to: Address, { namespace, name }: Address): boolean {
  return to.name === name && (to.namespace ?? namespace) === namespace;
}

/** A missing object has no labels or fields, so only its place can tell whether the policy covers it. */
async function isCovered(snapshot: Snapshot, { target }: DeletionRule, { namespace, name }: Address): Promise<boolean> {
  const { apiVersion, kind, namespaceSelector } = target;
  const standIn = { apiVersion, kind, metadata: { namespace, name, uid: '', resourceVersion: '' } };
  if (isExcluded(snapshot, standIn)) return false;
  return !namespace || selectorsMatch(snapshot.view, { namespaceSelector }, standIn);
}
