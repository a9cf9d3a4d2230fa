import { plainText } from '../reporting/text.ts';
import type { Call } from './backend.ts';
import { heldForNow, type Verdict } from './verdict.ts';

/** Reads get 8 s of a webhook's timeout, unless the request itself has less than 10 s left. */
const AMPLE_MS = 7_500;

/** The API server rounds what is left up to whole seconds. This takes in the last two, which a slow review may need. */
const SCANT_MS = 2_000;

/** Twice as long as the way from one to the other. */
const REMEMBERED_MS = 20_000;

/**
 * Lets a collection delete outlast the API server's limit for one request, which is 60 s by default. Its objects are
 * reviewed one after another, and a strict read can take 100 ms. client-go gives up on the 504 that would
 * follow, but repeats a request after a 429, and it then finds only the objects that are left.
 */
export class CollectionDeletes {
  /** Oldest first: when each last had ample time. One that never had would be interrupted before it got anywhere. */
  readonly #ampleAt = new Map<string, number>();

  /** The verdict that ends this request, if it is a collection delete that is about to time out. */
  interruption({ request, path, began, deadline }: Call): Verdict | undefined {
    // A dry run that was sent again would begin with the same objects.
    if (request.name !== undefined || request.dryRun) return undefined;
    const { resource, namespace, userInfo } = request;
    for (const [key, at] of this.#ampleAt) {
      if (began - at < REMEMBERED_MS) break;
      this.#ampleAt.delete(key);
    }
    const key = JSON.stringify([resource, namespace, userInfo.username, path?.scope, path?.number]);
    const leftMs = deadline - began;
    if (leftMs > AMPLE_MS) {
      this.#ampleAt.delete(key);
      this.#ampleAt.set(key, began);
    }
    if (leftMs > SCANT_MS || !this.#ampleAt.delete(key)) return undefined;
    return heldForNow(
      plainText(
        `The deletion of these ${resource.resource} is about to time out, so it stops before ${request.oldObject?.metadata.name}. ` +
          'Send it again for the rest, as client-go does by itself, ten times.',
      ),
    );
  }
}
