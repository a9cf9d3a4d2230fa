import pMap from 'p-map';
import type { ArchiveSecrets } from './secrets.ts';
import { REMOVALS_AT_ONCE, removeWithParts, SETTLED_AFTER_MS, survey, type Summary } from './survey.ts';

export interface SweepOptions {
  readonly now: number;
  /** Copies up to this time were checked against the cluster by an earlier sweep. */
  readonly confirmedUpTo: number;
  readonly mayExpire: boolean;
  readonly onExpired: () => void;
}

export interface Swept {
  readonly confirmedUpTo: number;
  /** When there is more to do. Infinity: not until something is stored. */
  readonly nextAt: number;
}

/**
 * Removes the copies that have expired, those whose object was not deleted after all, and what a crash left half
 * written. Left in place, the copy of a refused deletion would be listed if its object later went without a review.
 */
export async function sweep(secrets: ArchiveSecrets, options: SweepOptions): Promise<Swept> {
  const { now, confirmedUpTo, mayExpire, onExpired } = options;
  const settledUpTo = now - SETTLED_AFTER_MS;
  const surveyed = await survey(secrets, ({ at }) => Date.parse(at) > confirmedUpTo && Date.parse(at) <= settledUpTo);

  let nextAt = Infinity;
  const sweepOne = async (secret: Summary): Promise<void> => {
    const { role, at, expires, isOrphan, object } = secret;
    if (role === 'pending') return;
    if (mayExpire && expires <= now) {
      if (await removeWithParts(secrets, secret)) onExpired();
    } else if (object === 'alive' || (isOrphan && at <= settledUpTo)) {
      // Its contents are orphans from now on.
      if ((await removeWithParts(secrets, secret)) && role === 'copy') nextAt = now;
    } else {
      nextAt = Math.min(nextAt, mayExpire ? expires : Infinity, at > settledUpTo ? at + SETTLED_AFTER_MS : Infinity);
    }
  };
  await pMap(surveyed.secrets, sweepOne, { concurrency: REMOVALS_AT_ONCE });
  const unchecked = surveyed.secrets.filter(({ object }) => object === 'unknown');
  return { nextAt, confirmedUpTo: unchecked.reduce((upTo, { at }) => Math.min(upTo, at - 1), settledUpTo) };
}
