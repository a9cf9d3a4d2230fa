import { IncomingMessage, ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** The young generation doubles until it is past this, so to 8 MiB. A larger one makes decisions no faster. */
const YOUNG_BYTES = 6 * 1024 * 1024;

/**
 * Listing a large kind makes garbage fast, and V8 answers that by growing the process to over 300 MB for an index of
 * 45 MB. It reads these flags at each collection, so setting them here works however the program was started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=15');
  // The flag for its greatest size counts only at start-up. Nor will freezing it do: V8 shrinks it in a quiet spell.
  let factor: number | undefined;
  const limitYoungGeneration = (): void => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    const wanted = young && young.space_used_size + young.space_available_size > YOUNG_BYTES ? 1 : 2;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
    factor = wanted;
  };
  limitYoungGeneration();
  new PerformanceObserver(limitYoungGeneration).observe({ type: 'gc' });
}

/**
 * V8 sizes a class's objects by the first seven. If a full collection comes between them, as it does between the probes
 * of a start, every later response is a slow hash table. docs/performance.md has the cost.
 */
export function keepResponsesFast(): void {
  for (let made = 0; made <= 7; made++) new ServerResponse(new IncomingMessage(new Socket()));
}
