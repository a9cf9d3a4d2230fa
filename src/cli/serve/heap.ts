import { setFlagsFromString } from 'node:v8';

/**
 * Listing a large kind makes garbage fast, and V8 answers that by growing the process to over 300 MB for an index of 45 MB.
 * It reads these flags at each collection, so setting them here works however the program was started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--heap-growing-percent=15');
  setFlagsFromString('--semi-space-growth-factor=1');
  // Collections of so small a young generation are over before helper threads repay their waking.
  setFlagsFromString('--no-parallel-scavenge');
}
