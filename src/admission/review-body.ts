import type { IncomingMessage } from 'node:http';
import { BadReview } from './review.ts';

/** A legal 1 MB ConfigMap gave a review of 12.5 MB: JSON can escape a byte into six, and an update has two objects. */
export const MAX_REVIEW_BYTES = 32 * 1024 * 1024;

/** What all large reviews together may weigh, from their first byte until they are answered. */
export const MAX_SHARED_BYTES = 2 * MAX_REVIEW_BYTES;

/** Up to this weight a review is not counted, so that large ones cannot crowd out the everyday ones. */
const SMALL_REVIEW_BYTES = 64 * 1024;

/** Sets what one review weighs from now on. Throws a 429 if there is no room for that. Zero gives its share back. */
export type Weigh = (bytes: number) => void;

/** The memory that reviews in progress share. A review that is alone always fits, so every legal one has its turn. */
export class ReviewBudget {
  #used = 0;

  share(): Weigh {
    let own = 0;
    return (bytes) => {
      const others = this.#used - own;
      const wanted = bytes > SMALL_REVIEW_BYTES ? bytes : 0;
      const fits = wanted === 0 || others === 0 || others + wanted <= MAX_SHARED_BYTES;
      own = fits ? wanted : 0;
      this.#used = others + own;
      if (!fits) throw new BadReview(429, 'too many large reviews are in progress; try again');
    };
  }
}

/** Rejects with a `BadReview`. */
export function readBody(request: IncomingMessage, weigh: Weigh): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    // What is left is discarded rather than cut off, or the sender would see a reset instead of the answer.
    const stop = (): Buffer[] => {
      request.off('data', onData).off('end', onEnd).off('close', onClose).resume();
      return chunks.splice(0);
    };
    const fail = (error: unknown): void => {
      stop();
      reject(error);
    };
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      try {
        if (size > MAX_REVIEW_BYTES) throw tooLarge();
        weigh(size);
      } catch (error) {
        fail(error);
      }
    };
    const onEnd = (): void => {
      const all = stop();
      resolve(all.length === 1 && all[0] ? all[0] : Buffer.concat(all, size));
    };
    const onClose = (): void => fail(new BadReview(400, 'the connection closed before the end of the review'));
    if (request.destroyed) onClose();
    else if (Number(request.headers['content-length']) > MAX_REVIEW_BYTES) fail(tooLarge());
    else request.on('data', onData).on('end', onEnd).on('close', onClose);
  });
}

function tooLarge(): BadReview {
  return new BadReview(413, `the review is larger than ${MAX_REVIEW_BYTES / 1024 / 1024} MiB`);
}
