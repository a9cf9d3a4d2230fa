import type { KubeClient, ListOptions } from '../kube/client.ts';
import { hasCode, messageOf, unless } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { SECRETS } from '../kube/resources.ts';
import {
  ARCHIVE_LABEL,
  asOrdinaryCopy,
  isReadable,
  parseStored,
  readableIn,
  secretName,
  secretOf,
  unpack,
  type Packed,
  type Role,
  type Stored,
  type Unreadable,
} from './format.ts';

/** A write loses a round only when the Secret is removed between its two requests. */
const MAX_ATTEMPTS = 3;

/** The archive's Secrets, under the rights of whoever the client is. It keeps no state. */
export class ArchiveSecrets {
  readonly client: KubeClient;
  readonly namespace: string;

  constructor(client: KubeClient, namespace: string) {
    this.client = client;
    this.namespace = namespace;
  }

  /** Lists or watches the Secrets in this role, or in any, without their bodies. */
  selecting(role?: Role): ListOptions {
    const labelSelector = role ? `${ARCHIVE_LABEL}=${role}` : ARCHIVE_LABEL;
    return { namespace: this.namespace, labelSelector, metadataOnly: true };
  }

  /** One consistent snapshot, of which only a page is in memory at a time. */
  async *list(paging: Pick<ListOptions, 'pageSize' | 'pageBytes'> = {}): AsyncGenerator<Stored | Unreadable> {
    for await (const { items } of this.client.pages(SECRETS, { ...this.selecting(), ...paging })) {
      yield* items.map(parseStored);
    }
  }

  /** Undefined if it is missing or unreadable. */
  async get(name: string): Promise<Stored | undefined> {
    const secret = await this.client.get(SECRETS, { namespace: this.namespace, name }, { metadataOnly: true });
    return secret && readableIn(secret);
  }

  /** The objects that a Secret holds now, with its index. Throws, naming the Secret, if they cannot be had. */
  async open(name: string): Promise<Stored & { readonly objects: KubeObject[] }> {
    const read = async (wanted: string): Promise<KubeObject> => {
      const secret = await this.client.get(SECRETS, { namespace: this.namespace, name: wanted });
      if (!secret) throw new Error(wanted === name ? 'it is gone' : `its part ${wanted} is gone`);
      return secret;
    };
    try {
      const first = await read(name);
      const stored = parseStored(first);
      if (!isReadable(stored)) throw new Error(stored.problem);
      const parts = await Promise.all((stored.index.parts ?? []).map(read));
      return { ...stored, objects: await unpack(stored.index, [first, ...parts]) };
    } catch (cause) {
      throw new Error(`the copy in Secret ${this.namespace}/${name} cannot be read: ${messageOf(cause)}`, { cause });
    }
  }

  /** Creates it, or replaces the one of that name. */
  async put(packed: Packed): Promise<void> {
    const secret = secretOf(packed, this.namespace);
    for (let attempt = 1; !(await unless([409], this.client.create(SECRETS, secret))); attempt++) {
      try {
        await this.client.replace(SECRETS, secret);
        return;
      } catch (error) {
        if (!hasCode(error, 404, 409) || attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  /**
   * Ends a pending copy, unless a later review has written it again. With `keep` it stays as an ordinary one, if an
   * ArchivePolicy has not stored that too. The sweep removes any parts that are left.
   */
  async settle(stored: Stored, { keep }: { readonly keep: boolean }): Promise<void> {
    const { name, resourceVersion, index } = stored;
    if (!keep || (await this.get(secretName('copy', index.entries[0]?.uid)))) {
      await this.remove(stored);
      return;
    }
    const secret = await this.client.get(SECRETS, { namespace: this.namespace, name });
    if (secret?.metadata.resourceVersion === resourceVersion)
      await unless([404, 409], this.client.replace(SECRETS, asOrdinaryCopy(secret, index)));
  }

  /** Fails with 409 if the Secret has been written since `resourceVersion`. */
  async rewrite(packed: Packed, resourceVersion: string): Promise<void> {
    const secret = secretOf(packed, this.namespace);
    await this.client.replace(SECRETS, { ...secret, metadata: { ...secret.metadata, resourceVersion } });
  }

  /**
   * With a resourceVersion, only if no later review has written the Secret again: that one's deletion may be going
   * ahead. Says whether this call removed it.
   */
  async remove({ name, resourceVersion }: { name: string; resourceVersion?: string }): Promise<boolean> {
    const address = { namespace: this.namespace, name };
    return (await unless([409], this.client.delete(SECRETS, address, { preconditions: { resourceVersion } }))) ?? false;
  }
}
