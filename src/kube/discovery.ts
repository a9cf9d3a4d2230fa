import { createHash } from 'node:crypto';
import { messageOf, unless } from './errors.ts';
import { groupOf, versionOf, type Kind, type Resource } from './objects.ts';
import { SharedReads } from './shared-reads.ts';

export interface ServedResource extends Resource {
  readonly singular: string;
  readonly shortNames: readonly string[];
  readonly verbs: readonly string[];
  /** Whether this is the version in which the objects are stored. */
  readonly isStored: boolean;
}

interface GroupDocument {
  readonly name: string;
  readonly versions: readonly { readonly groupVersion: string }[];
}

interface ResourceDocument {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly singularName?: string;
  readonly shortNames?: readonly string[];
  readonly verbs?: readonly string[] | null;
  readonly storageVersionHash?: string;
}

/** Which kinds the cluster serves, read one API group at a time and kept until it is invalidated. */
export class Discovery {
  readonly #get: (path: string) => Promise<unknown>;
  readonly #groups = new Map<string, Promise<ServedResource[]>>();
  readonly #reads = new SharedReads<ServedResource[]>();

  constructor(get: (path: string) => Promise<unknown>) {
    this.#get = get;
  }

  /** Possibly out of date; see `refresh`. */
  async resolve({ apiVersion, kind }: Kind): Promise<ServedResource | undefined> {
    const resources = await this.group(groupOf(apiVersion));
    return resources.find((resource) => resource.kind === kind && resource.apiVersion === apiVersion);
  }

  /**
   * The version to write through. Without a conversion webhook, a write through any other version of a custom
   * resource, even of one label, erases the fields that this other version lacks.
   */
  async storedVersion(resource: Resource): Promise<Resource> {
    const group = groupOf(resource.apiVersion);
    const served = group.includes('.') ? await this.group(group) : [];
    return served.find(({ plural, isStored }) => isStored && plural === resource.plural) ?? resource;
  }

  /** The resources of a group in all its versions, the preferred version first. */
  group(name: string): Promise<ServedResource[]> {
    return this.#groups.get(name) ?? this.refresh(name);
  }

  /** As `group`, from a read begun after this call. */
  refresh(name: string): Promise<ServedResource[]> {
    return this.#keep(
      name,
      this.#reads.read(name, () => this.#readGroup(name), undefined),
    );
  }

  invalidate(group?: string): void {
    if (group === undefined) this.#groups.clear();
    else this.#groups.delete(group);
  }

  /** Every kind once, in its preferred version, and the groups that did not answer (a dead API service). */
  async all(): Promise<{ resources: ServedResource[]; failures: { group: string; cause: string }[] }> {
    const { groups } = (await this.#get('/apis')) as { groups: GroupDocument[] };
    const failures: { group: string; cause: string }[] = [];
    const perGroup = await Promise.all(
      [undefined, ...groups].map(async (document) => {
        const group = document?.name ?? '';
        try {
          const resources = await (this.#groups.get(group) ?? this.#keep(group, this.#readGroup(group, document)));
          return resources.filter((resource) => resources.find(({ kind }) => kind === resource.kind) === resource);
        } catch (error) {
          failures.push({ group, cause: messageOf(error) });
          return [];
        }
      }),
    );
    return { resources: perGroup.flat(), failures };
  }

  /** Kept from when the read begins, so that an `invalidate` or a `refresh` during it is not undone by its answer. */
  #keep(name: string, resources: Promise<ServedResource[]>): Promise<ServedResource[]> {
    this.#groups.set(name, resources);
    resources.catch(() => {
      if (this.#groups.get(name) === resources) this.#groups.delete(name);
    });
    return resources;
  }

  async #readGroup(name: string, known?: GroupDocument): Promise<ServedResource[]> {
    if (name === '') return this.#readVersion('v1');
    const document =
      known ?? ((await unless([404], this.#get(`/apis/${encodeURIComponent(name)}`))) as GroupDocument | undefined);
    const versions = (document?.versions ?? []).map(({ groupVersion }) => this.#readVersion(groupVersion));
    return (await Promise.all(versions)).flat();
  }

  async #readVersion(apiVersion: string): Promise<ServedResource[]> {
    const document = await unless([404], this.#get(groupOf(apiVersion) ? `/apis/${apiVersion}` : '/api/v1'));
    const resources = (document as { resources?: ResourceDocument[] } | undefined)?.resources ?? [];
    return resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced, singularName, shortNames, verbs, storageVersionHash }) => ({
        apiVersion,
        kind,
        plural: name,
        namespaced,
        singular: singularName || kind.toLowerCase(),
        shortNames: shortNames ?? [],
        verbs: verbs ?? [],
        isStored: storageVersionHash === versionHash(apiVersion, kind),
      }));
  }
}

/** As the API server computes `storageVersionHash`. */
function versionHash(apiVersion: string, kind: string): string {
  const name = `${groupOf(apiVersion)}/${versionOf(apiVersion)}/${kind}`;
  return createHash('sha256').update(name).digest().subarray(0, 8).toString('base64');
}
