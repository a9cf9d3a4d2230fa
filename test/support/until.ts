import { setTimeout as delay } from 'node:timers/promises';

/**
 * Polls until `check` gives something truthy, and returns that. A throw counts as "not yet", and the last one
 * is reported, so a check may `expect` and then return true.
 */
export async function until(check, { timeout = 30_000, interval = 50, what = String(check) } = {}) {
  // Made here, so that the stack shows the test that waited.
  const failure = new Error(`not within ${timeout} ms: ${what}`);
  const deadline = performance.now() + timeout;
  for (;;) {
    try {
      const value = await check();
      if (value) return value;
      delete failure.cause;
    } catch (error) {
      failure.cause = error;
    }
    if (performance.now() > deadline) throw failure;
    await delay(interval);
  }
}
