import { pathOf, type KubeClient } from '../../kube/client.ts';
import { hasCode } from '../../kube/errors.ts';
import { groupOf, type Resource } from '../../kube/objects.ts';
import { builtInKindsBeside } from '../../manifests/built-in-kinds.ts';
import type { Found } from './inventory.ts';

/** What the API server answers to the caller's own DELETE. */
export interface DryRun {
  readonly outcome: 'allowed' | 'held' | 'braked';
  /** Whether a client would wait for the holders to leave. */
  readonly waits: boolean;
  /** The lines of Kubehold's refusal or, if it is allowed, the warnings. */
  readonly message: readonly string[];
}

const DENIAL = /^admission webhook "[^"]+\.kubehold\.io" denied the request: (.*)$/s;
const HOLDERS = /^\S+ \S+ has \d+ holders?: (.*)$/;

/**
 * Asks as `kubectl delete --dry-run=server` does, so it tells the caller nothing that deleting would not.
 * Undefined if that gives no certain answer: the caller may not delete, Kubehold cannot decide, or another refuses.
 */
export async function deleteInDryRun(client: KubeClient, { resource, object }: Found): Promise<DryRun | undefined> {
  try {
    if (!(await honoursDryRun(client, resource))) return undefined;
    const { warnings } = await client.request({
      method: 'DELETE',
      path: pathOf(resource, object.metadata),
      query: { dryRun: 'All' },
      body: { apiVersion: 'v1', kind: 'DeleteOptions', dryRun: ['All'], propagationPolicy: 'Background' },
      // A 429 is the answer that is asked for.
      retries: 0,
    });
    return { outcome: 'allowed', waits: false, message: warnings.map(warningText) };
  } catch (error) {
    if (!hasCode(error, 409, 429)) return undefined;
    const message = DENIAL.exec(error.message)?.[1]?.split('\n');
    if (!message) return undefined;
    return {
      outcome: message[0]?.endsWith(' is not deleted:') ? 'braked' : 'held',
      waits: error.code === 429,
      message,
    };
  }
}

/** The holds that a refusal or the warning of `Restore` lists, as `describeHold` writes them. The last may be "and 3 more". */
export function holdsNamed({ outcome, message }: DryRun): string[] {
  if (outcome === 'allowed') return message.flatMap((warning) => HOLDERS.exec(warning)?.[1]?.split('; ') ?? []);
  return outcome === 'held' ? message.filter((line) => line.startsWith('  - ')).map((line) => line.slice(4)) : [];
}

/** An aggregated API with storage of its own making may ignore `dryRun`, and delete. It has no stored version. */
async function honoursDryRun({ discovery }: KubeClient, resource: Resource): Promise<boolean> {
  if (builtInKindsBeside(resource).some(({ kind }) => kind === resource.kind)) return true;
  const served = await discovery.group(groupOf(resource.apiVersion));
  return served.some(({ plural, isStored }) => isStored && plural === resource.plural);
}

/** The header is `299 - "TEXT"`, with backslashes before quotes and backslashes. */
function warningText(header: string): string {
  return /^\d+ \S+ "(.*)"$/.exec(header)?.[1]?.replace(/\\(.)/g, '$1') ?? header;
}
