import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { messageOf } from '../kube/errors.ts';
import { pause } from '../kube/time.ts';
import type { Program } from './workspace.ts';

export const LOOPBACK = '127.0.0.1';

/** The slowest start, the API server's, takes 3 s on two idle cores. This only ends a hang. */
const START_TIMEOUT_MS = 90_000;
const POLL_MS = 100;
const PORT_ATTEMPTS = 3;

/** Below the range that kernels hand to outgoing connections, which would take a port while its server restarts. */
const PORT_RANGE = [15_000, 30_000] as const;

const handedOut = new Set<number>();

/** A loopback port that is free now. Another process may still take it first: see `retryPortClash`. */
export async function freePort(): Promise<number> {
  const port = randomInt(...PORT_RANGE);
  if (handedOut.has(port)) return freePort();
  handedOut.add(port);
  const free = await new Promise<boolean>((resolve, reject) => {
    const server = createServer();
    server.on('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
    );
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
  return free ? port : freePort();
}

/** Runs `start`, which picks its own ports, again if a server found one of them taken. */
export async function retryPortClash<T>(start: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await start();
    } catch (error) {
      if (attempt === PORT_ATTEMPTS || !/address already in use/.test(messageOf(error))) throw error;
    }
  }
}

/** Resolves once `probe` does. Fails at once, quoting the program, if it ends first. */
export async function untilReady(program: Program, probe: () => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    if (!program.running) throw new Error(`${program.name} ended (${await program.ended}):\n${program.tail()}`);
    try {
      await probe();
      return;
    } catch (cause) {
      if (performance.now() > deadline) {
        const problem = `${program.name} is not ready after ${START_TIMEOUT_MS / 1000} s: ${messageOf(cause)}`;
        throw new Error(`${problem}\n${program.tail()}`);
      }
    }
    await pause(POLL_MS);
  }
}

/** A probe for `untilReady`: a plain HTTP GET that must succeed. */
export async function expectOk(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(START_TIMEOUT_MS / 10) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answers ${response.status}: ${text.trim()}`);
}
