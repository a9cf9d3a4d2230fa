import type { ListOptions } from '../../kube/client.ts';
import type { ServedResource } from '../../kube/discovery.ts';
import { unless } from '../../kube/errors.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import {
  describeObject,
  groupOf,
  qualifiedPlural,
  versionOf,
  type Address,
  type KubeObject,
  type Resource,
} from '../../kube/objects.ts';
import { readManifests } from '../terminal/input.ts';
import type { Found } from './inventory.ts';
import type { Session } from './session.ts';

/** `TYPE/NAME` and `TYPE NAME` both give the type and then the name. */
export function partsOf([first, ...rest]: readonly string[]): string[] {
  return [...(first?.split('/') ?? []), ...rest];
}

/** The metadata of the object that the arguments name. Throws, with the nearest name, if there is none. */
export async function lookUp(session: Session, words: readonly string[]): Promise<Found> {
  const [type, name, ...surplus] = partsOf(words);
  if (!type || !name || surplus.length > 0) {
    throw new Error('name one object, as TYPE/NAME or TYPE NAME, such as configmap/prices; give its namespace with -n');
  }
  const resource = await resolveType(session, type);
  const address = { namespace: resource.namespaced ? session.namespace : undefined, name };
  const object = await session.client.get(resource, address, { metadataOnly: true });
  if (object) return { resource, object };
  throw new Error(
    `there is no ${describeObject({ ...resource, ...address })}${await hint(session, resource, address)}`,
  );
}

/** The metadata of the objects that the files name. It warns of each that is missing, and throws if all are. */
export async function lookUpFiles(
  { view, namespace, caveats }: Session,
  paths: readonly string[],
): Promise<KubeObject[]> {
  const documents = await readManifests(paths);
  if (documents.length === 0) throw new Error(`there is no object in ${paths.join(', ')}`);
  const reads = documents.map(async (document) => {
    const { apiVersion, kind, metadata } = document.object;
    const resource = await view.resource({ apiVersion, kind }, { metadataOnly: true });
    const home = resource?.namespaced ? (metadata['namespace'] as string | undefined) || namespace : undefined;
    const identity = { apiVersion, kind, namespace: home, name: metadata.name };
    const object = resource && (await view.get(resource, identity, { metadataOnly: true }));
    const absence = resource
      ? `there is no ${describeObject(identity)}`
      : `the cluster has no ${kind} in ${apiVersion}`;
    if (!object) caveats.warnings.add(`${document.locate([])}: ${absence}.`);
    return object ?? [];
  });
  const objects = (await Promise.all(reads)).flat();
  if (objects.length > 0) return objects;
  throw new Error(`the cluster has none of the objects in ${paths.join(', ')}; is ${namespace} the right namespace?`);
}

/** For an answer of "nothing", which would pass for good news about a mistyped namespace. Throws if there is none. */
export async function requireNamespace(session: Session, name: string | undefined): Promise<void> {
  if (name) await unless([403], lookUp(session, ['namespaces', name]));
}

/** `deploy`, `Deployment`, `deployments.apps` or `deployments.v1.apps`. As in kubectl, the first group to fit wins. */
export async function resolveType({ client, inventory, caveats }: Session, type: string): Promise<Resource> {
  const [name = '', ...qualifiers] = type.toLowerCase().split('.');
  const isNamed = (resource: ServedResource): boolean => namesOf(resource).includes(name);
  // One group answers for the core kinds and for a qualified name, which spares the discovery of all the others.
  const inGroup = (await client.discovery.group(qualifiers.join('.'))).find(isNamed);
  if (inGroup) return inGroup;
  const [version, ...group] = qualifiers;
  const versions = version ? await client.discovery.group(group.join('.')) : [];
  const inVersion = versions.find((resource) => isNamed(resource) && versionOf(resource.apiVersion) === version);
  if (inVersion) return inVersion;

  const { resources, failures } = await inventory.served();
  const [chosen, ...others] = version ? [] : resources.filter(isNamed);
  if (chosen && others.length > 0) {
    const rivals = others.map(qualifiedPlural).join(', ');
    caveats.warnings.add(`"${type}" was taken as ${qualifiedPlural(chosen)}; it also fits ${rivals}.`);
  }
  if (chosen) return chosen;
  const spellings = resources.flatMap((resource) =>
    namesOf(resource).map((each) => (version ? `${each}.${groupOf(resource.apiVersion)}`.replace(/\.$/, '') : each)),
  );
  const nearest = nearestName(type, spellings);
  const silent = failures.length > 0 ? ` (no answer from ${failures.map((failure) => failure.group).join(', ')})` : '';
  const fix = nearest ? `did you mean ${nearest}?` : 'kubectl api-resources lists them';
  throw new Error(`the cluster has no type "${type}"${silent}; ${fix}`);
}

function namesOf({ plural, singular, kind, shortNames }: ServedResource): string[] {
  return [plural, singular, kind.toLowerCase(), ...shortNames];
}

async function hint({ client }: Session, resource: Resource, { namespace, name }: Address): Promise<string> {
  const list = (options: ListOptions): Promise<KubeObject[]> =>
    client.list(resource, { ...options, metadataOnly: true }).catch(() => []);
  const names = (await list({ namespace })).map(({ metadata }) => metadata.name);
  const [elsewhere] = namespace ? await list({ fieldSelector: `metadata.name=${name}` }) : [];
  if (elsewhere) return `; did you mean -n ${elsewhere.metadata.namespace}?`;
  const nearest = nearestName(name, names);
  return nearest ? `; did you mean ${nearest}?` : '';
}
