import type { IncomingMessage } from 'node:http';
import { BadReview } from './review.ts';

/** A legal 1 MB ConfigMap gave a review of 12.5 MB: JSON can escape a byte into six, and an update has two objects. */
export const MAX_REVIEW_BYTES = 32 * 1024 * 1024;

/** What all large reviews together may take, from their first byte until they are answered. */
export const MAX_BUFFERED_BYTES = 2 * MAX_REVIEW_BYTES;

/** Up to this size a review is not counted, so that large ones cannot crowd out the everyday ones. */
const SMALL_REVIEW_BYTES = 64 * 1024;

/** Reads bodies within a shared budget of memory. */
export class ReviewBodies {
  #buffered = 0;

  /** Calls `done` once. `release`, which it returns, gives the body's share of the budget back. */
  read(request: IncomingMessage, done: (error: Error | null, body?: Buffer) => void): () => void {
    let chunks: Buffer[] = [];
    let size = 0;
    let charged = 0;
    const fail = (error: Error): void => {
      chunks = [];
      // The rest is discarded rather than cut off, or the sender would see a reset instead of the answer.
      request.off('data', onData).off('end', onEnd).resume();
      done(error);
    };
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= SMALL_REVIEW_BYTES) return;
      this.#buffered += size - charged;
      charged = size;
      if (size > MAX_REVIEW_BYTES) fail(tooLarge());
      else if (this.#buffered > MAX_BUFFERED_BYTES)
        fail(new BadReview(429, 'too many large reviews are in progress; try again'));
    };
    const onEnd = (): void => done(null, chunks.length === 1 ? chunks[0] : Buffer.concat(chunks.splice(0)));
    if (Number(request.headers['content-length']) > MAX_REVIEW_BYTES) fail(tooLarge());
    else request.on('data', onData).on('end', onEnd);
    return () => {
      this.#buffered -= charged;
      charged = 0;
    };
  }
}

function tooLarge(): BadReview {
  return new BadReview(413, `the review is larger than ${MAX_REVIEW_BYTES / 1024 / 1024} MiB`);
}
