import pMap from 'p-map';
import type { DeletionPolicySpec } from '../../../api/deletion-policy.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { messageOf } from '../../../kube/errors.ts';
import { addressKey, describeObject, identityKey, isTerminating, type Identity } from '../../../kube/objects.ts';
import { asStored } from '../../../manifests/stored.ts';
import { fieldNames } from '../../../policy/paths/path.ts';
import { identityOfRow, isFailure } from '../../../policy/projection.ts';
import type { Relation } from '../../../policy/relation.ts';
import { AT_ONCE } from '../../session/inventory.ts';
import { byText } from '../../terminal/layout.ts';
import type { Caveats } from '../../terminal/output.ts';
import { referrerOf, type Listings, type Referrer } from './listing.ts';
import type { Namespaces } from './namespaces.ts';
import type { ServedPolicy, ServedRelation } from './plan.ts';

/** Each costs two requests. A deploy that overlaps the lists makes a few false ones, not more than this. */
const MAX_CONFIRMED = 200;

export interface Reference {
  readonly holder: Identity;
  readonly via: string;
}

/** An object that does not exist, and the references to it. */
export interface Dangling {
  readonly missing: Identity;
  readonly references: readonly Reference[];
}

interface Suspect {
  readonly missing: Identity;
  readonly policy: ServedPolicy;
  /** Whether a list has shown that it is missing. One in a namespace that was not scanned has to be asked for. */
  readonly isListed: boolean;
  /** By the referrer's UID. */
  readonly sources: Map<string, Source>;
}

interface Source {
  readonly served: ServedRelation;
  readonly referrer: Referrer;
  readonly key: string;
}

/** The references by name, from within the scanned scope, that are not optional and lead nowhere. */
export async function danglingReferences(
  client: KubeClient,
  policies: readonly ServedPolicy[],
  listings: Listings,
  namespaces: Namespaces,
  caveats: Caveats,
): Promise<Dangling[]> {
  const suspects = new Map<string, Suspect>();
  for (const policy of policies) collect(suspects, policy, listings, namespaces, caveats);
  const sorted = [...suspects.values()].sort(byText(({ missing }) => describeObject(missing)));
  const confirm = async (suspect: Suspect, index: number): Promise<Dangling[]> => {
    const { missing, isListed, sources } = suspect;
    // A Pod repeats what its ReplicaSet says, and that its Deployment: the one to mend is the topmost.
    const topmost = [...sources.values()].filter(({ referrer }) => !sources.has(referrer.controller ?? ''));
    const named = topmost.length > 0 ? topmost : [...sources.values()];
    try {
      if ((index < MAX_CONFIRMED || !isListed) && !(await stillDangles(client, suspect, named))) return [];
    } catch (error) {
      if (!isListed) {
        caveats.notChecked.add(`whether ${describeObject(missing)} exists: ${messageOf(error)}`);
        return [];
      }
    }
    const references = named.map(({ served, referrer, key }) => ({
      holder: identityOfRow(served.referrer, referrer),
      via: referrer.links.find((link) => link.key === key)?.via ?? '',
    }));
    return [{ missing, references: references.sort(byText(({ holder }) => describeObject(holder))) }];
  };
  return (await pMap(sorted, confirm, { concurrency: AT_ONCE })).flat();
}

function collect(
  suspects: Map<string, Suspect>,
  policy: ServedPolicy,
  listings: Listings,
  { scanned, isLeaving, isAbsent }: Namespaces,
  { warnings }: Caveats,
): void {
  const { apiVersion, kind } = policy.target;
  const { reach, targets } = listings.of(policy.target);
  if (reach === 'none') return;
  const names = new Set([...targets.values()].map(({ metadata }) => metadata.name));
  const byName = policy.relations.filter(({ relation }) => joinsByName(relation));
  const hasStandIn = (key: string): boolean =>
    byName.some((served) =>
      listings
        .of(served.referrer)
        .referrers(served)
        .get(key)
        ?.some(({ standsIn }) => standsIn),
    );
  for (const served of byName) {
    const assumed = assumedNamespace(policy, served.relation);
    for (const [key, referrers] of listings.of(served.referrer).referrers(served)) {
      const slash = key.indexOf('/');
      const missing = { apiVersion, kind, namespace: key.slice(0, slash) || undefined, name: key.slice(slash + 1) };
      // A reference that gives no namespace is content with a namesake in any.
      const exists = missing.namespace ? targets.has(addressKey(missing)) : names.has(missing.name);
      const isListed = reach === 'cluster' || missing.namespace === scanned;
      if (isFailure({ key }) || exists || !(isListed || missing.namespace)) continue;
      if (isLeftOut(policy, missing) || hasStandIn(key)) continue;
      if (assumed && assumed === missing.namespace && isAbsent(assumed)) {
        const fix = 'If they are elsewhere, change its defaults.namespace';
        warnings.add(
          `${policy.rule.title} looks for a ${served.referrer.kind}'s ${kind}s in ${assumed}, which does not exist. ${fix}.`,
        );
        continue;
      }
      for (const referrer of referrers) {
        const isGoing = referrer.pendingFinalizers !== undefined || isLeaving(referrer.namespace);
        if (isGoing || !needs(referrer, key) || (scanned && referrer.namespace !== scanned)) continue;
        const suspect = suspects.get(identityKey(missing)) ?? { missing, policy, isListed, sources: new Map() };
        suspects.set(identityKey(missing), suspect);
        if (!suspect.sources.has(referrer.uid)) suspect.sources.set(referrer.uid, { served, referrer, key });
      }
    }
  }
}

function needs({ links }: Referrer, key: string): boolean {
  return links.some((link) => link.key === key && !link.optional);
}

/** Where the policy takes an object to be when a reference does not say. */
function assumedNamespace({ rule }: ServedPolicy, relation: Relation): string | undefined {
  const { referencedBy } = rule.object['spec'] as DeletionPolicySpec;
  return referencedBy?.[rule.relations.indexOf(relation)]?.defaults?.namespace;
}

/** Only then does a key say which object is meant. */
function joinsByName({ targetKeys: { paths } }: Relation): boolean {
  return paths.some(({ path }) => fieldNames(path).join('.') === 'metadata.name');
}

/** Whether the policy leaves out an object of this name, as the presets do kube-root-ca.crt. Its labels are unknown. */
function isLeftOut({ rule: { target } }: ServedPolicy, { apiVersion, kind, ...address }: Identity): boolean {
  const labels = target.selector?.matchLabels;
  try {
    return (
      target.when?.evaluate(asStored({ object: { apiVersion, kind, metadata: { ...address, labels } } })) === false
    );
  } catch {
    return false;
  }
}

/** Reads the missing object and then a referrer again, since the two were listed at different moments. */
async function stillDangles(
  client: KubeClient,
  { missing, policy }: Suspect,
  sources: readonly Source[],
): Promise<boolean> {
  const isAddressable = Boolean(missing.namespace) || !policy.target.namespaced;
  if (isAddressable && (await client.get(policy.target, missing, { metadataOnly: true }))) return false;
  for (const { served, referrer, key } of sources) {
    const object = await client.get(served.referrer, referrer, { metadataOnly: served.projection.metadataOnly });
    if (object && !isTerminating(object) && needs(referrerOf(served, object), key)) return true;
  }
  return false;
}
