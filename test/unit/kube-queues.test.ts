import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { SharedReads } from '../../src/kube/shared-reads.ts';
import { againAfter, DONE, WorkQueue } from '../../src/kube/work-queue.ts';
import { recordingLog, testLifetime } from '../support/in-process.ts';

describe('SharedReads', () => {
  test('no answer or failure is older than its question, in any order of events', async () => {
    const action = fc.tuple(fc.constantFrom('ask', 'ask', 'finish', 'fail'), fc.constantFrom('a', 'b'), fc.nat(4));
    const property = fc.asyncProperty(fc.array(action, { maxLength: 40, size: 'max' }), async (actions) => {
      const reads = new SharedReads();
      const inFlight = new Map();
      const answers = [];
      let clock = 0;
      let overlapped = false;
      const begin = (key, wants) => {
        overlapped ||= inFlight.has(key);
        const result = { key, begunAt: clock++, wants: [...wants] };
        return new Promise((resolve, reject) => inFlight.set(key, { finish: resolve, fail: reject, result }));
      };
      const end = (how, key) => {
        const read = inFlight.get(key);
        inFlight.delete(key);
        read?.[how](read.result);
      };
      for (const [what, key, microtasks] of actions) {
        if (what === 'ask') {
          const askedAt = clock++;
          const keep = (result) => ({ key, askedAt, result });
          answers.push(reads.read(key, (wants) => begin(key, wants), askedAt).then(keep, keep));
        } else end(what, key);
        for (let count = 0; count < microtasks; count++) await Promise.resolve();
      }
      for (await tick(); inFlight.size > 0; await tick()) for (const key of inFlight.keys()) end('finish', key);
      for (const { key, askedAt, result } of await Promise.all(answers)) {
        expect(result.key).toBe(key);
        expect(result.begunAt).toBeGreaterThan(askedAt);
        expect(result.wants).toContain(askedAt);
      }
      expect(overlapped).toBe(false);
    });
    await fc.assert(property, { seed: 3, numRuns: 200 });
  });

  test('all who arrive during a read share the next one', async () => {
    const reads = new SharedReads();
    let count = 0;
    const read = () => tick(++count);
    const first = reads.read('a', read);
    await Promise.resolve();
    const later = Array.from({ length: 50 }, () => reads.read('a', read));
    expect(await Promise.all([first, ...later])).toEqual([1, ...later.map(() => 2)]);
  });
});

describe('WorkQueue', () => {
  beforeEach(() => vi.useFakeTimers());
  afterEach(() => vi.useRealTimers());

  function queueOf(reconcile, concurrency = 2) {
    const runs = [];
    const lifetime = testLifetime();
    const start = Date.now();
    const record = (key) => {
      runs.push({ key, at: Date.now() - start });
      return reconcile(runs.length);
    };
    const options = { name: 'test', concurrency, reconcile: record, log: recordingLog().log, signal: lifetime.signal };
    return { queue: new WorkQueue(options), runs, lifetime };
  }
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 100, DONE));

  test('keys are merged, run a few at a time, and run again if added while running', async () => {
    const { queue, runs } = queueOf(slowly);
    for (const key of 'aabc') queue.add(key);
    await vi.advanceTimersByTimeAsync(50);
    queue.add('a');
    queue.add('a');
    await vi.advanceTimersByTimeAsync(40);
    expect(runs.map(({ key }) => key)).toEqual(['a', 'b']);
    await vi.runAllTimersAsync();
    expect(runs.map(({ key }) => key)).toEqual(['a', 'b', 'c', 'a']);
  });

  test('failures back off up to a limit, and a success starts afresh', async () => {
    const { queue, runs } = queueOf(async (count) => {
      if (count === 15) return againAfter(1_000);
      if (count === 17) return DONE;
      throw new Error('not yet');
    });
    queue.add('a');
    await vi.runAllTimersAsync();
    const gaps = runs.slice(1).map(({ at }, index) => at - runs[index].at);
    const longest = [50, 100, 200, 400, 800, 1_600, 3_200, 6_400, 12_800, 25_600, 30e3, 30e3, 30e3, 30e3, 1_000, 50];
    expect(gaps.map((gap, index) => gap >= longest[index] * 0.7 && gap <= longest[index])).toEqual(
      longest.map(() => true),
    );
  });

  test('a delay beyond what a timer holds does not fire at once, and an add cuts it short', async () => {
    const { queue, runs } = queueOf(async (count) => (count === 1 ? againAfter(2 ** 40) : DONE));
    queue.add('a');
    await vi.advanceTimersByTimeAsync(5_000);
    queue.add('a');
    await vi.runAllTimersAsync();
    expect(runs.map(({ at }) => at)).toEqual([0, 5_000]);
  });

  test('after an abort nothing starts and no timer is left', async () => {
    const { queue, runs, lifetime } = queueOf(async () => againAfter(60_000));
    queue.add('a');
    await vi.advanceTimersByTimeAsync(10);
    queue.add('b');
    lifetime.abort();
    await vi.advanceTimersByTimeAsync(10);
    expect([runs.length, vi.getTimerCount()]).toEqual([1, 0]);
  });
});
