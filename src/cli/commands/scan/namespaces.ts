import type { KubeClient } from '../../../kube/client.ts';
import { unless } from '../../../kube/errors.ts';
import { isTerminating, type KubeObject } from '../../../kube/objects.ts';
import { NAMESPACES } from '../../../kube/resources.ts';

export interface Namespaces {
  /** Undefined: all. */
  readonly scanned: string | undefined;
  /** Whether it is terminating. What is in there goes in any order. */
  readonly isLeaving: (name: string | undefined) => boolean;
  /** True is certain. */
  readonly isAbsent: (name: string) => boolean;
  /** Undefined if the caller may not read them. */
  readonly labelsOf: (name: string) => KubeObject['metadata']['labels'];
}

/** Throws if the scanned namespace does not exist: "nothing dangles there" would pass for good news. */
export async function readNamespaces(client: KubeClient, scanned: string | undefined): Promise<Namespaces> {
  const read = async (): Promise<KubeObject[]> => {
    if (!scanned) return client.list(NAMESPACES, { metadataOnly: true });
    const one = await client.get(NAMESPACES, { name: scanned }, { metadataOnly: true });
    if (!one) throw new Error(`there is no Namespace ${scanned}`);
    return [one];
  };
  const found = (await unless([403], read())) ?? [];
  const leaving = new Set(found.filter(isTerminating).map(({ metadata }) => metadata.name));
  const labels = new Map(found.map(({ metadata }) => [metadata.name, metadata.labels]));
  return {
    scanned,
    isAbsent: (name) => !scanned && labels.size > 0 && !labels.has(name),
    isLeaving: (name) => leaving.has(name ?? ''),
    labelsOf: (name) => labels.get(name),
  };
}
