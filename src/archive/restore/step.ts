import { describeObject, kindKey, type KubeObject } from '../../kube/objects.ts';
import type { Deleted } from '../deletions.ts';
import type { Manifest } from './manifest.ts';
import { CLAIM, DATA_WENT } from './volumes.ts';

export type Outcome = 'restored' | 'already there' | 'name taken' | 'failed' | 'left to its controller';

/** What becomes of one object. */
export interface Step {
  readonly deleted: Deleted;
  /** Undefined if the copy cannot be read. */
  readonly copy: KubeObject | undefined;
  readonly manifest: Manifest | undefined;
  /** Undefined while it is yet to be created. */
  outcome: Outcome | undefined;
  /** The cause of a failure, and whatever will not be as it was. */
  readonly notes: string[];
  /** Its owners, what it holds, and its storage. */
  dependencies?: readonly Step[];
}

export function conclude(step: Step, outcome: Outcome, cause?: string): void {
  step.outcome = outcome;
  step.notes.splice(0, Infinity, ...(cause ? [cause] : []));
}

/** Whether it is not back and may yet be, in this run or in one after its failure has been mended. */
export function isAwaited({ deleted: { entry, state }, outcome, notes }: Step): boolean {
  // A namesake stands in for anything but a claim, whose users would start on other data.
  if (outcome === 'name taken') return kindKey(entry) === CLAIM;
  if (outcome !== 'failed') return !outcome;
  return (state !== 'NameTaken' || kindKey(entry) === CLAIM) && !notes.includes(DATA_WENT);
}

/** Fails the step if a dependency will not be back. Created now, it would stay as it is when the restore is run again. */
export function holdBackIfBlocked(step: Step): void {
  const needed = new Set(step.outcome ? [] : step.dependencies);
  for (const each of needed) {
    // Its turn comes later, as that of an owner's claim does.
    if (!each.outcome) each.dependencies?.forEach((further) => needed.add(further));
    else if (isAwaited(each))
      return conclude(step, 'failed', `it is held back until ${describeObject(each.deleted.entry)} is restored`);
  }
}
