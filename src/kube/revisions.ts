import type { KubeClient, ListOptions } from './client.ts';
import { unless } from './errors.ts';
import type { Resource } from './objects.ts';

/** Compares two resourceVersions of one resource. An aggregated API's need not be numbers, and are then never earlier. */
export function isEarlier(version: string | undefined, than: string | undefined): boolean {
  return isRevision(version) && isRevision(than) && BigInt(version) < BigInt(than);
}

function isRevision(version: string | undefined): version is string {
  return version !== undefined && /^[1-9]\d*$/.test(version);
}

/**
 * Whether the API server's watch cache is at a revision that etcd has not reached. That is so when etcd was restored
 * under it: its watches then replay what the restore undid, and miss what happens next.
 */
export async function isCacheAhead(client: KubeClient, resource: Resource, options: ListOptions): Promise<boolean> {
  // The caller's right to list may be limited to the name in its own selector. No object is named "-".
  const scope = { namespace: options.namespace, fieldSelector: options.fieldSelector ?? 'metadata.name=-' };
  const cached = await unless([400], client.page(resource, { ...scope, fromCache: true }));
  const stored = await unless([400], client.page(resource, scope));
  return isEarlier(stored?.resourceVersion, cached?.resourceVersion);
}
