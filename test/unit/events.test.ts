import { setImmediate as tick } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { KubeError } from '../../src/kube/errors.ts';
import { Events } from '../../src/reporting/events.ts';
import { recordingLog } from '../support/in-process.ts';

const about = (uid, name = 'prices') => ({ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name, uid });

function recorder(answer = async () => ({})) {
  const sent = [];
  const { log, lines } = recordingLog();
  const create = (_resource, event) => {
    sent.push(event);
    return answer();
  };
  return { events: new Events({ create }, log), sent, lines };
}

beforeEach(() => vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => vi.useRealTimers());

test('the same Event on the same UID is sent once a minute, whatever comes between', async () => {
  const { events, sent } = recorder();
  const round = () => {
    events.emit(about('a'), 'Warning', 'Refused', 'held');
    events.emit(about('a'), 'Normal', 'Queued', 'held');
    events.emit(about('namesake'), 'Warning', 'Refused', 'held');
  };
  round();
  vi.advanceTimersByTime(59_999);
  round();
  await tick();
  expect(sent).toHaveLength(3);
  vi.advanceTimersByTime(1);
  round();
  await tick();
  expect(sent).toHaveLength(6);
});

test('a noisy object uses up its own allowance only, and earns it back', async () => {
  const { events, sent } = recorder();
  for (let index = 0; index < 1_000; index++) events.emit(about('noisy'), 'Warning', 'Refused', `attempt ${index}`);
  events.emit(about('quiet'), 'Warning', 'Refused', 'quiet');
  vi.advanceTimersByTime(30_000);
  for (const message of ['later', 'too many']) events.emit(about('noisy'), 'Warning', 'Refused', message);
  await tick();
  expect(sent.slice(9).map(({ message }) => message)).toEqual(['attempt 9', 'quiet', 'later']);
});

test('a storm is cut to the burst, then to five a second', async () => {
  const { events, sent } = recorder();
  for (const expected of [500, 505]) {
    for (let index = 0; index < 5_000; index++) events.emit(about(`${expected}-${index}`), 'Normal', 'Queued', '');
    await tick();
    expect(sent).toHaveLength(expected);
    vi.advanceTimersByTime(1_000);
  }
});

test('a hung API server gets four requests, and the backlog stays bounded', async () => {
  let recover;
  const hung = new Promise((resolve) => (recover = resolve));
  const { events, sent } = recorder(() => hung);
  for (let index = 0; index < 5_000; index++) {
    events.emit(about(String(index)), 'Normal', 'Queued', '');
    vi.advanceTimersByTime(1_000);
  }
  expect(sent).toHaveLength(4);
  recover();
  await tick();
  expect(sent).toHaveLength(504);
});

test('failures are not retried, and warn once a minute', async () => {
  const { events, sent, lines } = recorder(() => Promise.reject(new KubeError(403, 'Forbidden', 'no right')));
  for (const uid of ['a', 'b', 'c']) events.emit(about(uid), 'Normal', 'Queued', '');
  await tick();
  expect(sent).toHaveLength(3);
  expect(lines.filter(({ level }) => level >= 40)).toMatchObject([{ cause: 'no right' }]);
});

test('any name gives a valid Event name, and any message is cut at a whole character', async () => {
  const text = (maxLength) =>
    fc.string({ unit: fc.constantFrom(...Array.from('aZ0-.:_ é😀')), maxLength, size: 'max' });
  const property = fc.asyncProperty(text(300), text(1_200), async (name, message) => {
    const { events, sent } = recorder();
    events.emit(about('a', name), 'Normal', 'Queued', message);
    const [event] = sent;
    expect(event.metadata.name).toMatch(/^(?=.{1,253}$)[a-z0-9]+(-[a-z0-9]+)*\.[a-f0-9]+$/);
    expect(event.involvedObject.name).toBe(name);
    expect(Buffer.byteLength(event.message)).toBeLessThanOrEqual(1024);
    const kept = Buffer.byteLength(message) > 1024 ? event.message.slice(0, -3) : message;
    expect(message.startsWith(kept) && event.message.startsWith(kept) && kept.isWellFormed()).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("users' text in a message is on one line, with its control characters written out", async () => {
  const { events, sent } = recorder();
  events.emit(about('a'), 'Warning', 'Refused', 'for eve\u001b[2J:\n  held');
  await tick();
  expect(sent.map(({ message }) => message)).toEqual(['for eve\\u001b[2J: held']);
});
