import { randomBytes } from 'node:crypto';
import type { WatchContext } from '../kube/list-watch.ts';
import { SharedSecret } from './shared-secret.ts';

const SIGNING_KEY_SECRET = 'kubehold-signing-key';

/** The output size of SHA-256, below which RFC 2104 advises against an HMAC key. */
const KEY_BYTES = 32;

export interface SigningKey {
  current(): Buffer;
}

/**
 * The key that signs records, the same on every replica. Another value in the Secret is adopted, which voids every
 * record; a Secret that is deleted or emptied gets the old value back.
 */
export async function openSigningKey(context: WatchContext, namespace: string): Promise<SigningKey> {
  const secret = new SharedSecret<Buffer>(context, { namespace, name: SIGNING_KEY_SECRET });
  await secret.follow(async (stored, inUse) => {
    const key = Buffer.from(stored.data['key'] ?? '', 'base64');
    if (key.length >= KEY_BYTES) return { value: key };
    if (key.length === 0) {
      const value = inUse ?? randomBytes(KEY_BYTES);
      if (inUse) context.log.warn({ secret: SIGNING_KEY_SECRET }, 'the signing key is gone; putting it back');
      return { value, store: { ...stored, data: { ...stored.data, key: value.toString('base64') } } };
    }
    const cause = `its "key" has ${key.length} bytes; give it at least ${KEY_BYTES} random bytes, or delete the Secret`;
    if (!inUse) throw new Error(cause);
    context.log.error({ secret: SIGNING_KEY_SECRET, cause }, 'signing key refused; keeping the previous one');
    return { value: inUse };
  });
  return { current: () => secret.value };
}
