import { messageOf } from '../../../kube/errors.ts';
import { describeObject, isTerminating, kindKey, type KubeObject } from '../../../kube/objects.ts';
import { matchesSelector } from '../../../kube/selector.ts';
import type { DeletionRule } from '../../../policy/deletion-rule.ts';
import { identityOfRow, isFailure, linkKey } from '../../../policy/projection.ts';
import { homeOf, isExcluded, type Boundaries } from '../../../views/snapshot.ts';
import { titleOf } from '../../terminal/names.ts';
import type { Caveats } from '../../terminal/output.ts';
import type { Reference } from './dangling.ts';
import type { Listings } from './listing.ts';
import type { Namespaces } from './namespaces.ts';
import type { ServedPolicy } from './plan.ts';

/** What the policies find out about one of their targets. */
export interface Use {
  readonly object: KubeObject;
  /** The policies under which something holds it. */
  readonly heldUnder: Set<DeletionRule>;
  /** One of its holders: if there is one, a lasting one, which nothing controls and which is not terminating. */
  example?: Reference & { readonly isLasting: boolean };
  /** Whether a kind or an object that may refer to it could not be read. */
  isInDoubt: boolean;
}

/** Joins the listed targets to their referrers. It leaves out what is terminating or could never be guarded. */
export function usesOf(
  policies: readonly ServedPolicy[],
  listings: Listings,
  boundaries: Boundaries,
  namespaces: Namespaces,
  caveats: Caveats,
): Use[] {
  const uses = new Map<string, Use>();
  for (const policy of policies.filter(({ relations }) => relations.length > 0)) {
    noteFailures(policy, listings, namespaces, caveats);
    const isAllRead =
      policy.isComplete &&
      policy.relations.every(({ relation, referrer }) => {
        const { reach } = listings.of(referrer);
        return reach === 'cluster' || (reach === 'namespace' && !relation.crossesNamespaces);
      });
    for (const object of listings.of(policy.target).targets.values()) {
      const { uid, namespace } = object.metadata;
      if (isTerminating(object) || namespaces.isLeaving(namespace) || isExcluded(boundaries, object)) continue;
      if (namespaces.scanned && namespace !== namespaces.scanned) continue;
      const use = uses.get(uid) ?? { object, heldUnder: new Set(), isInDoubt: false };
      try {
        if (!selects(policy.rule, object, namespaces)) continue;
        if (!isAllRead) use.isInDoubt = true;
        findHolders(use, policy, listings);
      } catch (error) {
        caveats.notChecked.add(`${policy.rule.title}, for ${titleOf(object)}: ${messageOf(error)}`);
        use.isInDoubt = true;
      }
      uses.set(uid, use);
    }
  }
  return [...uses.values()];
}

/** Throws if that cannot be told. */
export function selects({ target }: DeletionRule, object: KubeObject, { labelsOf }: Namespaces): boolean {
  const home = target.namespaceSelector && homeOf(object);
  const labels = home ? labelsOf(home) : undefined;
  if (home && !labels) throw new Error("you may not read its namespace's labels");
  return (!home || matchesSelector(target.namespaceSelector, labels)) && target.matches(object);
}

/** One line for each relation whose keys could not be told in some referrers, whether or not there is a target. */
function noteFailures(
  { rule, relations }: ServedPolicy,
  listings: Listings,
  { scanned }: Namespaces,
  caveats: Caveats,
): void {
  const isInScope = (key: string): boolean => !scanned || key === linkKey(scanned, '') || key === linkKey('', '');
  for (const served of relations) {
    const failed = [...listings.of(served.referrer).referrers(served)].filter(
      ([key]) => isFailure({ key }) && isInScope(key),
    );
    const [first, ...others] = failed.flatMap(([, rows]) => rows);
    if (!first) continue;
    const who =
      describeObject(identityOfRow(served.referrer, first)) + (others.length > 0 ? ` and ${others.length} more` : '');
    caveats.notChecked.add(`${rule.title}, for ${who}: ${first.links[0]?.via}`);
  }
}

function findHolders(use: Use, { rule, relations }: ServedPolicy, listings: Listings): void {
  for (const served of relations) {
    const byKey = listings.of(served.referrer).referrers(served);
    const query = byKey.size > 0 ? served.relation.query(use.object) : undefined;
    const keys = query?.fewestKeys?.((key) => byKey.get(key)?.length ?? 0) ?? query?.keys ?? [];
    const known = keys.filter((key) => !isFailure({ key }));
    if (keys.some((key) => isFailure({ key }) && byKey.has(key))) use.isInDoubt = true;
    for (const row of known.flatMap((key) => byKey.get(key) ?? [])) {
      const link = query?.pick(row);
      if (!link) continue;
      const holder = identityOfRow(served.referrer, row);
      use.heldUnder.add(rule);
      const isLasting = row.controller === undefined && !holder.terminating;
      if (!use.example || (isLasting && !use.example.isLasting)) use.example = { holder, via: link.via, isLasting };
    }
  }
}

/** Whether something other than a reference accounts for the object: its owner, Helm, or Kubernetes itself. */
export function isAccountedFor(object: KubeObject): boolean {
  const { name, namespace, ownerReferences = [], labels = {}, annotations = {} } = object.metadata;
  const isDefaultClass = Object.entries(annotations).some(
    ([key, value]) => key.endsWith('/is-default-class') && value === 'true',
  );
  if (ownerReferences.length > 0 || namespace === 'kube-public' || isDefaultClass) return true;
  switch (kindKey(object)) {
    case '/Secret':
      return labels['owner'] === 'helm' || 'kubernetes.io/service-account.name' in annotations;
    case '/ConfigMap':
      return labels['owner'] === 'helm' || name === 'kube-root-ca.crt';
    case '/ServiceAccount':
      return name === 'default';
    case 'scheduling.k8s.io/PriorityClass':
      return name.startsWith('system-');
    default:
      // A Service is used through its name in DNS, which no object shows.
      return kindKey(object) === '/Service';
  }
}
