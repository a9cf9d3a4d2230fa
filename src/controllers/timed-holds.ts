import type { Hold } from '../holds/hold.ts';

/** The soonest time past `after` at which one of these ends by itself, which no watch reports. Infinity if none does. */
export function firstLapse(holds: readonly Pick<Hold, 'until'>[], after = -Infinity): number {
  return holds.reduce(
    (soonest, { until = Infinity }) => (until > after ? Math.min(soonest, until) : soonest),
    Infinity,
  );
}
