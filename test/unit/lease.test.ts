import { once } from 'node:events';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KubeError } from '../../src/kube/errors.ts';
import { leadWhileElected } from '../../src/kube/lease.ts';
import { recordingLog, soon, testLifetime } from '../support/in-process.ts';

/** A stored Lease, and candidates whose link to it can be cut. For the real server, see test/cluster. */
function election() {
  const state = { lease: undefined, history: [], version: 0 };
  const handle = ({ method, body }) => {
    if (method === 'GET' && !state.lease) throw new KubeError(404, 'NotFound', 'no lease');
    if (method === 'GET') return state.lease;
    if (body.metadata.resourceVersion !== state.lease?.metadata.resourceVersion) throw new KubeError(409, '', 'stale');
    return (state.lease = { ...body, metadata: { ...body.metadata, resourceVersion: String(++state.version) } });
  };
  state.join = (identity, { durationMs = 1_000, lead = (term) => once(term, 'abort') } = {}) => {
    const lifetime = testLifetime();
    const candidate = { link: 'up', reads: 0, stop: () => lifetime.abort(), ...recordingLog() };
    const request = async (options) => {
      if (options.method === 'GET') candidate.reads++;
      if (candidate.link === 'refused') throw new KubeError(0, 'Unreachable', 'refused');
      const body = candidate.link === 'hung' ? undefined : handle(options);
      if (candidate.link === 'up') return { body };
      if (options.signal) await once(options.signal, 'abort');
      throw new KubeError(0, 'Unreachable', 'no answer');
    };
    const options = { client: { request }, namespace: 'n', name: 'l', identity, durationMs, log: candidate.log };
    candidate.done = leadWhileElected({ ...options, signal: lifetime.signal }, (term) => {
      state.history.push(`${identity} leads`);
      term.addEventListener('abort', () => state.history.push(`${identity} ends`));
      return lead(term);
    });
    return candidate;
  };
  return state;
}

async function contested(options) {
  const state = election();
  const leader = state.join('a', options);
  await soon(() => expect(state.history).toEqual(['a leads']));
  const follower = state.join('b');
  await soon(() => expect(follower.reads).toBeGreaterThan(0));
  return { state, leader, follower };
}

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());

test.each(['hung', 'refused', 'answers lost'])(
  'a leader whose link is %s stops before a rival starts',
  async (link) => {
    const { state, leader } = await contested();
    leader.link = link;
    await soon(() => expect(state.history).toContain('a ends'));
    leader.link = 'refused';
    await soon(() => expect(state.history).toEqual(['a leads', 'a ends', 'b leads']));
  },
);

test("a rival waits for the holder's duration, not its own, wherever the wall clock is", async () => {
  const { state, leader } = await contested({ durationMs: 2_000 });
  leader.link = 'hung';
  vi.setSystemTime('2099-01-01');
  await soon(() => expect(state.history).toEqual(['a leads', 'a ends', 'b leads']));
});

test('a deleted Lease is put back by its holder, not taken by a rival', async () => {
  const { state } = await contested({ durationMs: 3_000 });
  state.lease = undefined;
  await soon(() => expect(state.lease?.spec.holderIdentity).toBe('a'));
  expect(state.history).toEqual(['a leads']);
});

test('a leader that finds another holder stops, and leaves the Lease alone', async () => {
  const { state, leader } = await contested({ durationMs: 3_000 });
  state.lease = { metadata: { resourceVersion: 'x' }, spec: { holderIdentity: 'c', leaseDurationSeconds: 600 } };
  await soon(() => expect(leader.lines.map(({ cause }) => cause)).toContain('its holder is now "c"'));
  leader.stop();
  await leader.done;
  expect([state.history, state.lease.spec.holderIdentity]).toEqual([['a leads', 'a ends'], 'c']);
});

test('a shutdown releases the Lease only once the work has stopped', async () => {
  let finish;
  const lead = () => new Promise((resolve) => (finish = resolve));
  const { state, leader, follower } = await contested({ durationMs: 600_000, lead });
  leader.stop();
  const { reads } = follower;
  await soon(() => expect(follower.reads).toBeGreaterThan(reads + 1));
  expect(state.history).toEqual(['a leads', 'a ends']);
  finish();
  await soon(() => expect(state.history).toEqual(['a leads', 'a ends', 'b leads']));
});

test('a failure is logged and followed by another term, which outlasts a lead that resolves', async () => {
  const state = election();
  const lead = async () => {
    if (state.history.length === 1) throw new Error('broken');
  };
  const { lines } = state.join('a', { lead, durationMs: 2_000 });
  await soon(() => expect(state.version).toBeGreaterThanOrEqual(4));
  expect(state.history).toEqual(['a leads', 'a ends', 'a leads']);
  expect(lines.filter(({ level }) => level === 50)).toMatchObject([{ err: { message: 'broken' } }]);
});
