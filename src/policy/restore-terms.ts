import type { DeletionPolicySpec } from '../api/deletion-policy.ts';
import { FieldError } from '../api/validation.ts';
import { kindKey } from '../kube/objects.ts';
import { durationAt } from './durations.ts';
import { isWildcard } from './target-set.ts';

/** Long enough for a tool to get from an object to the workload that uses it, or to create its successor. */
const DEFAULT_DELAY_MS = 10_000;

/** A pending copy cannot be evicted, and takes room from the rest of the archive for this long. */
const LONGEST_DELAY_MS = 24 * 60 * 60 * 1000;

/** Their deletion destroys what the object does not hold. */
const NOT_INERT = new Set([
  '/Namespace',
  '/PersistentVolume',
  '/PersistentVolumeClaim',
  '/Pod',
  'apiextensions.k8s.io/CustomResourceDefinition',
]);

/** Undefined unless the policy restores. `restoreAfter` may stay while another enforcement is tried. Throws a `FieldError`. */
export function restoreDelayOf({ enforcement, restoreAfter, target }: DeletionPolicySpec): number | undefined {
  const field = ['spec', 'restoreAfter'];
  const delayMs = restoreAfter === undefined ? DEFAULT_DELAY_MS : durationAt(field, restoreAfter);
  if (delayMs > LONGEST_DELAY_MS) throw new FieldError(field, 'must be at most 24h');
  if (enforcement !== 'Restore') return undefined;
  if (isWildcard(target) || NOT_INERT.has(kindKey(target))) {
    const problem = isWildcard(target) ? 'needs a target of one kind' : `would bring back an empty ${target.kind}`;
    throw new FieldError(['spec', 'enforcement'], `Restore ${problem}; use Deny, with waitForHolders`);
  }
  return delayMs;
}
