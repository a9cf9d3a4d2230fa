import { OVERRIDE_VERB } from '../../../decisions/override.ts';
import type { Hold } from '../../../holds/hold.ts';
import {
  controllerOf,
  describeObject,
  identityOf,
  kindKey,
  type Identity,
  type KubeObject,
} from '../../../kube/objects.ts';
import { shellWord } from '../../../reporting/text.ts';
import type { HoldGraph, Node } from '../../session/hold-graph.ts';
import { rulesNotToOverride } from '../../session/override-rights.ts';
import { ownerOf } from '../../session/owners.ts';
import type { Session } from '../../session/session.ts';
import { deleting, harmless, type Step } from './steps.ts';

/** A way to delete a held object that deletes none of its holders. */
export interface Alternative {
  readonly way: 'edit' | 'wait' | 'override';
  readonly steps: readonly Step[];
}

/** The API server refuses to change what these refer to. */
const IMMUTABLE = new Set([
  '/Pod',
  '/PersistentVolume',
  '/PersistentVolumeClaim',
  'batch/Job',
  'storage.k8s.io/StorageClass',
]);

/** Longer than any chain of Kubernetes' own controllers, and an end to one that is a loop. */
const MAX_CONTROLLERS = 8;

/** Those that apply to the held object, the least destructive first. */
export async function alternativesFor(
  session: Session,
  graph: HoldGraph,
  { identity, holds, decision }: Node,
  isQueued: boolean,
): Promise<Alternative[]> {
  const { kubectl, examiner } = session;
  const refusing = holds.filter((hold) => examiner.refuses(hold));
  const finish = deleting(identity, kubectl(isQueued ? 'wait --for=delete' : 'delete', identity));
  const alternatives: Alternative[] = [];

  const endings = await Promise.all(refusing.map((hold) => stepToEnd(session, graph, hold)));
  if (endings.every((step) => step !== undefined)) {
    const distinct = new Map(endings.map((step) => [step.command, step]));
    const isOnlyWaiting = refusing.every(({ holder }) => holder?.terminating);
    alternatives.push({ way: isOnlyWaiting ? 'wait' : 'edit', steps: [...distinct.values(), finish] });
  }
  if (!alternatives.some(({ way }) => way === 'wait') && (isQueued || decision?.queueing?.is === 'queueable')) {
    const note = isQueued ? null : 'This is refused, and queued: the object goes when its last holder does.';
    alternatives.push({ way: 'wait', steps: [{ ...finish, note }] });
  }
  // An overridden namespace would only hang on the same holds.
  if (!refusing.some(({ contained }) => contained)) {
    const lacking = await rulesNotToOverride(session, refusing).catch(() => []);
    const notes = [
      lacking.length > 0 &&
        `Somebody else must run this: you lack the RBAC verb "${OVERRIDE_VERB}" on ${lacking.join(', ')}.`,
      refusing.some((hold) => hold.holder && !isByInstance(hold)) && 'Its holders stay, and may stop working.',
    ].filter(Boolean);
    const command = kubectl('hold override', identity, '--reason TEXT');
    alternatives.push({ way: 'override', steps: [deleting(identity, command, notes.join(' ') || null)] });
  }
  return alternatives;
}

/** What ends the hold and leaves its holder in place, if anything does. */
async function stepToEnd(session: Session, graph: HoldGraph, hold: Hold): Promise<Step | undefined> {
  const { rule, on, holder, via } = hold;
  if (isByInstance(hold)) return undefined;
  const { kubectl } = session;
  if (holder?.terminating) return harmless(kubectl('wait --for=delete', holder));
  if (rule.type === 'usage') return harmless(kubectl('delete', rule.identity));
  if (!holder) {
    const [label] = Object.keys((rule.type === 'deletion' && rule.target.selector?.matchLabels) || {});
    return label === undefined ? undefined : harmless(kubectl('label', on, shellWord(`${label}-`)));
  }
  const stored = graph.node(holder).object;
  const source = stored ? await topController(session, stored) : holder;
  const kind = kindKey(source);
  const isClaimTemplate =
    kind === 'apps/StatefulSet' && on.kind === 'PersistentVolumeClaim' && !via?.includes('volumes');
  if (IMMUTABLE.has(kind) || isClaimTemplate || via === 'metadata.name') return undefined;
  const note = `In ${describeObject(source)}, take out the reference to ${describeObject(on)}`;
  const isIndirect = source.uid !== holder.uid;
  return harmless(kubectl('edit', source), isIndirect ? `${note}, and let it replace what it controls.` : `${note}.`);
}

/** A CRD's object holds it with no reference, and goes with it. */
function isByInstance({ rule }: Hold): boolean {
  return rule.type === 'deletion' && rule.untilEmpty;
}

/** Where an edit lasts: the last controller up the chain that can be read. */
async function topController({ view }: Session, object: KubeObject): Promise<Identity> {
  let top = object;
  for (let depth = 0; depth < MAX_CONTROLLERS; depth++) {
    const controller = controllerOf(top);
    const next = controller && (await ownerOf(view, top, controller).catch(() => undefined));
    if (typeof next !== 'object') break;
    top = next;
  }
  return identityOf(top);
}
