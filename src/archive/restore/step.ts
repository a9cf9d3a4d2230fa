import { describeObject, type KubeObject } from '../../kube/objects.ts';
import type { Deleted } from '../deletions.ts';
import type { Manifest } from './manifest.ts';
import { DATA_WENT } from './volumes.ts';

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
export function isAwaited({ deleted, outcome, notes }: Step): boolean {
  return !outcome || (outcome === 'failed' && deleted.state !== 'NameTaken' && !notes.includes(DATA_WENT));
}

/** Fails the step if a dependency has failed. Created now, it would stay as it is when the restore is run again. */
export function holdBackIfBlocked(step: Step): void {
  const failed = step.outcome ? undefined : step.dependencies?.find(({ outcome }) => outcome === 'failed');
  if (failed) conclude(step, 'failed', `it is held back until ${describeObject(failed.deleted.entry)} is restored`);
}
