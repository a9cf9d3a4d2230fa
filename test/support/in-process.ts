// For tests that call a module directly instead of running the program.
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { until } from './until.ts';

/** A logger that keeps its lines, parsed. */
export function recordingLog() {
  const lines = [];
  return { log: pino({ level: 'debug' }, { write: (line) => lines.push(JSON.parse(line)) }), lines };
}

/** Aborts by itself when the test ends. */
export function testLifetime() {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  return controller;
}

/** A WatchContext whose client is fenced by its signal, with the log's `lines` and a `stop`. */
export function watchContext(client, watchSeconds = 60) {
  const lifetime = testLifetime();
  const { signal } = lifetime;
  return { client: client.until(signal), signal, watchSeconds, ...recordingLog(), stop: () => lifetime.abort() };
}

/** Retries an assertion until it passes, and gives up just before a unit test would time out. */
export function soon(assertion) {
  const passes = async () => {
    await assertion();
    return true;
  };
  return until(passes, { timeout: 25_000, interval: 25, what: String(assertion) });
}
