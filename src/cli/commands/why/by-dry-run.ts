import { describeObject } from '../../../kube/objects.ts';
import { describeHold } from '../../../reporting/holds.ts';
import { holdsNamed, type DryRun } from '../../session/dry-run.ts';
import type { Node } from '../../session/hold-graph.ts';
import { section, type Line } from '../../terminal/output.ts';

export function dryRunHeadline({ outcome, waits, message }: DryRun, { identity }: Node, isQueued: boolean): Line {
  const title = describeObject(identity);
  if (outcome === 'braked') return { text: `A budget would refuse the deletion of ${title}.`, tone: 'bad' };
  if (outcome === 'allowed') {
    return message.length > 0
      ? { text: `Deleting ${title} would be allowed, with a warning.`, tone: 'unsure' }
      : { text: `Deleting ${title} would be allowed.`, tone: 'good' };
  }
  if (isQueued) return { text: `${title} is held. It will be deleted once nothing holds it.`, tone: 'bad' };
  const outlook = waits ? 'wait for its holders to go' : 'be refused';
  return { text: `${title} is held. Deleting it would ${outlook}.`, tone: 'bad' };
}

export function dryRunLines({ message }: DryRun, isQueued: boolean): Line[] {
  const source = 'You may not read all the rules or holders, so this is from a server-side dry run';
  // The refusal ends by sending the reader here, and does not know of a deletion that is queued already.
  const isNeedless = (line: string): boolean =>
    line.startsWith('For the whole picture') || (isQueued && line.startsWith('This is a dry run'));
  const lines = message.filter((line) => !isNeedless(line));
  return lines.length > 0 ? section(`${source}:`, lines) : [`${source}.`];
}

/** Whether the caller has found each hold that the refusal names, so that the steps to end them would be enough. */
export function confirms(dryRun: DryRun, { holds }: Node): boolean {
  const known = new Set(holds.map(describeHold));
  return dryRun.outcome === 'held' && holdsNamed(dryRun).every((hold) => known.has(hold));
}

/** In place of steps, where the caller cannot see every hold. */
export const GENERAL_ADVICE = 'To delete it, end those holds first, or ask somebody who may override them.';
