import pMap from 'p-map';
import type { KubeClient } from '../../../kube/client.ts';
import { hasCode, messageOf } from '../../../kube/errors.ts';
import { append, getOrInsert } from '../../../kube/maps.ts';
import { addressKey, controllerOf, qualifiedPlural, type KubeObject, type Resource } from '../../../kube/objects.ts';
import { versionedKindKey } from '../../../kube/resources.ts';
import { keysToIndex, rowOf, type Link, type Row } from '../../../policy/projection.ts';
import type { Caveats } from '../../terminal/output.ts';
import { withProgress } from '../../terminal/progress.ts';
import type { ServedPolicy, ServedRelation } from './plan.ts';
import { isTolerated, standsIn } from './tolerated.ts';

/** Each kind in flight has one page in memory, which parses to several times its text. */
const KINDS_AT_ONCE = 3;
const PAGE_BYTES = 2_000_000;

/** Nothing is known of a kind's objects before its first page, and each may weigh a megabyte. */
const FIRST_PAGE_SIZE = 100;

/** It repeats the whole object: for a Secret, with its data. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export interface Referrer extends Row {
  /** The UID of the owner that controls it. */
  readonly controller: string | undefined;
  /** Whether it does the job of what it names, for every other referrer too. */
  readonly standsIn: boolean;
}

/** What is kept of one kind's objects. */
class Listing {
  readonly resource: Resource;
  /** How much could be listed: every namespace, the one that is scanned, or nothing. */
  reach: 'cluster' | 'namespace' | 'none' = 'none';
  /** By `addressKey`, if the kind is a target. */
  readonly targets = new Map<string, KubeObject>();
  /** By a projection's id, then by a link's key. */
  readonly #referrers = new Map<string, { served: ServedRelation; byKey: Map<string, Referrer[]> }>();
  #keeps: 'nothing' | 'metadata' | 'whole' = 'nothing';

  constructor(resource: Resource) {
    this.resource = resource;
  }

  get metadataOnly(): boolean {
    return this.#keeps !== 'whole' && this.#relations.every(({ projection }) => projection.metadataOnly);
  }

  get refersAcrossNamespaces(): boolean {
    return this.#relations.some(({ relation }) => relation.crossesNamespaces);
  }

  get #relations(): ServedRelation[] {
    return [...this.#referrers.values()].map(({ served }) => served);
  }

  keepTargets(metadataOnly: boolean): void {
    if (this.#keeps !== 'whole') this.#keeps = metadataOnly ? 'metadata' : 'whole';
  }

  keepReferrers(served: ServedRelation): void {
    this.#referrers.set(served.projection.id, { served, byKey: new Map() });
  }

  referrers({ projection }: ServedRelation): ReadonlyMap<string, readonly Referrer[]> {
    return this.#referrers.get(projection.id)?.byKey ?? new Map();
  }

  add(object: KubeObject): void {
    if (this.#keeps !== 'nothing') this.targets.set(addressKey(object.metadata), this.#reduced(object));
    for (const { served, byKey } of this.#referrers.values()) {
      const referrer = referrerOf(served, object);
      for (const key of keysToIndex(referrer, (each) => byKey.get(each)?.length ?? 0)) append(byKey, key, referrer);
    }
  }

  #reduced(object: KubeObject): KubeObject {
    const { apiVersion, kind, metadata } = object;
    const { managedFields: _, annotations, ...rest } = metadata;
    const kept = annotations?.[LAST_APPLIED] ? { ...annotations, [LAST_APPLIED]: '' } : annotations;
    const body = this.#keeps === 'whole' ? object : { apiVersion, kind };
    return { ...body, metadata: { ...rest, ...(kept && { annotations: kept }) } };
  }
}

export function referrerOf({ projection, target }: ServedRelation, object: KubeObject): Referrer {
  const row = rowOf(projection, object);
  const controller = controllerOf(object)?.uid;
  const links = row.links.map((link): Link => (isTolerated(target, object, link) ? { ...link, optional: true } : link));
  return { ...row, links, controller, standsIn: standsIn(target, object) };
}

/** Lists each kind that the policies involve, once. Lists are of different moments, and so no snapshot. */
export class Listings {
  objectCount = 0;
  readonly #byKind = new Map<string, Listing>();

  constructor(policies: readonly ServedPolicy[]) {
    for (const { rule, target, relations } of policies.filter((policy) => policy.relations.length > 0)) {
      this.#ensure(target).keepTargets(rule.metadataOnly);
      for (const served of relations) this.#ensure(served.referrer).keepReferrers(served);
    }
  }

  get kindCount(): number {
    return [...this.#byKind.values()].filter(({ reach }) => reach !== 'none').length;
  }

  of(resource: Resource): Listing {
    return this.#byKind.get(versionedKindKey(resource)) ?? new Listing(resource);
  }

  /** With a namespace, it still lists everywhere the kinds that may refer into it. */
  async read(client: KubeClient, namespace: string | undefined, { notChecked }: Caveats): Promise<void> {
    const forbidden = new Map<string, string[]>();
    const forbid = (where: string, { resource }: Listing): unknown =>
      getOrInsert(forbidden, where, () => []).push(qualifiedPlural(resource));
    let done = 0;
    const read = async (listing: Listing): Promise<void> => {
      const mayNarrow = namespace !== undefined && listing.resource.namespaced;
      const wantsAll = !mayNarrow || listing.refersAcrossNamespaces;
      try {
        if (wantsAll && (await this.#list(client, listing, undefined))) listing.reach = 'cluster';
        else if (mayNarrow && (await this.#list(client, listing, namespace))) listing.reach = 'namespace';
        else forbid(mayNarrow ? `in ${namespace}` : 'across the cluster', listing);
        if (wantsAll && listing.reach === 'namespace') forbid(`outside ${namespace}`, listing);
      } catch (error) {
        notChecked.add(`${qualifiedPlural(listing.resource)}: ${messageOf(error)}`);
      }
      done++;
    };
    await withProgress(
      () => `Listed ${done} of ${this.#byKind.size} kinds, ${this.objectCount} objects`,
      pMap(this.#byKind.values(), read, { concurrency: KINDS_AT_ONCE }),
    );
    for (const [where, kinds] of forbidden)
      notChecked.add(`what you may not list ${where}: ${kinds.sort().join(', ')}`);
  }

  /** False if the caller may not. */
  async #list(client: KubeClient, listing: Listing, namespace: string | undefined): Promise<boolean> {
    const options = { namespace, metadataOnly: listing.metadataOnly, pageSize: FIRST_PAGE_SIZE, pageBytes: PAGE_BYTES };
    try {
      for await (const { items } of client.pages(listing.resource, options)) {
        for (const object of items) listing.add(object);
        this.objectCount += items.length;
      }
      return true;
    } catch (error) {
      if (hasCode(error, 403)) return false;
      throw error;
    }
  }

  #ensure(resource: Resource): Listing {
    return getOrInsert(this.#byKind, versionedKindKey(resource), () => new Listing(resource));
  }
}
