import { setTimeout as delay } from 'node:timers/promises';

/** The longest delay that `setTimeout` accepts; beyond it, a timer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(Math.min(ms, LONGEST_TIMER_MS), undefined, signal && { signal }).catch(() => undefined);
}

/** Stops waiting at the deadline. The work itself goes on, since others may be sharing it. */
export function before<T>(deadline: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error('the API server did not answer in time'));
    const timer = setTimeout(giveUp, Math.max(deadline - performance.now(), 0));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Exponential, with jitter so that replicas do not come back in step. `failures` counts from 1. */
export function backOff(failures: number, firstMs: number, longestMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), longestMs) * (0.75 + Math.random() / 4);
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function timestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}
