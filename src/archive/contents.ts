import pMap from 'p-map';
import type { KubeClient } from '../kube/client.ts';
import { conditionStatus } from '../kube/conditions.ts';
import type { ServedResource } from '../kube/discovery.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import { groupOf, isTerminating, qualifiedPlural, type Kind, type KubeObject } from '../kube/objects.ts';
import { CRDS, groupInName, isNamespace } from '../kube/resources.ts';
import { copyOf, type Copy } from './format.ts';
import { LIGHT_PAGES } from './survey.ts';

/** The built-in objects that go into a namespace's copy, beside all custom resources. */
export interface BuiltInTargets {
  /** Each may be `*`. */
  readonly kinds: readonly Kind[];
  covers(resource: Kind): boolean;
  selects(object: KubeObject): Promise<boolean>;
}

/** A batch of several objects fits one Secret even if it does not compress, and its index the annotations. */
const BATCH_BYTES = 768 * 1024;
const BATCH_INDEX_BYTES = 128 * 1024;

/** A cluster can have hundreds of CRDs, and nearly all their lists are empty. */
const LISTS_AT_ONCE = 8;

/**
 * Reads what a namespace or a CRD would take along, and hands it to `store` in batches.
 * Returns what could not be copied, each with its cause.
 */
export async function copyContents(
  patientClient: KubeClient,
  container: KubeObject,
  targets: BuiltInTargets,
  store: (batch: readonly Copy[]) => Promise<void>,
  timeout: AbortSignal,
): Promise<string[]> {
  const client = patientClient.until(timeout);
  const missed: string[] = [];
  const miss = (what: string, error: unknown): void => {
    const cause = timeout.aborted ? 'the time for a review ran out' : messageOf(error);
    missed.push(`${what} (${hasCode(error, 403) && /cannot list/.test(cause) ? 'Kubehold may not list them' : cause})`);
  };
  const namespace = isNamespace(container) ? container.metadata.name : undefined;
  const crds = namespace ? await client.list(CRDS, { metadataOnly: true }) : [container];
  const custom = new Set(crds.map(({ metadata }) => metadata.name));
  const groups = new Set([...custom].map(groupInName));
  if (namespace) for (const { apiVersion } of targets.kinds) groups.add(groupOf(apiVersion));

  const isCustom = (resource: ServedResource): boolean => custom.has(qualifiedPlural(resource));
  const isWanted = (resource: ServedResource): boolean =>
    namespace ? resource.namespaced && (isCustom(resource) || targets.covers(resource)) : isCustom(resource);
  const resources: ServedResource[] = [];
  const discover = (group: string): Promise<void> =>
    deletableIn(client, group, custom).then(
      (served) => void resources.push(...served.filter(isWanted)),
      (error: unknown) => miss(`the kinds of ${group}`, error),
    );
  await pMap(groups, discover, { concurrency: LISTS_AT_ONCE });
  // A CRD that was never established cannot have objects.
  if (!namespace && resources.length + missed.length === 0 && conditionStatus(container, 'Established') === 'True')
    miss(container.metadata.name, 'no version is served');

  const copy = async (resource: ServedResource): Promise<void> => {
    const selects = isCustom(resource) ? undefined : targets;
    try {
      for await (const batch of batchesOf(client, resource, namespace, selects)) await store(batch);
    } catch (error) {
      miss(qualifiedPlural(resource), error);
    }
  };
  await pMap(resources, copy, { concurrency: LISTS_AT_ONCE });
  return missed.sort();
}

/** Each kind once, in its stored version: any other may lack some of its fields. */
async function deletableIn({ discovery }: KubeClient, group: string, crds: Set<string>): Promise<ServedResource[]> {
  const cached = await discovery.group(group);
  const known = new Set(cached.map(qualifiedPlural));
  const isBehind = [...crds].some((name) => groupInName(name) === group && !known.has(name));
  const byPlural = new Map<string, ServedResource>();
  for (const resource of isBehind ? await discovery.refresh(group) : cached) {
    const isUsable = resource.verbs.includes('list') && resource.verbs.includes('delete');
    if (isUsable && (resource.isStored || !byPlural.has(resource.plural))) byPlural.set(resource.plural, resource);
  }
  return [...byPlural.values()];
}

async function* batchesOf(
  client: KubeClient,
  resource: ServedResource,
  namespace: string | undefined,
  targets: BuiltInTargets | undefined,
): AsyncGenerator<Copy[]> {
  let batch: Copy[] = [];
  let bytes = 0;
  let indexBytes = 0;
  for await (const { items } of client.pages(resource, { namespace, ...LIGHT_PAGES })) {
    for (const object of items) {
      // One that is terminating went by an earlier deletion.
      if (isTerminating(object) || (targets && !(await targets.selects(object)))) continue;
      const copy = copyOf(resource, object);
      const size = Buffer.byteLength(copy.json);
      const indexSize = JSON.stringify(copy.entry).length;
      if (batch.length > 0 && (bytes + size > BATCH_BYTES || indexBytes + indexSize > BATCH_INDEX_BYTES)) {
        yield batch;
        [batch, bytes, indexBytes] = [[], 0, 0];
      }
      batch.push(copy);
      bytes += size;
      indexBytes += indexSize;
    }
  }
  if (batch.length > 0) yield batch;
}
