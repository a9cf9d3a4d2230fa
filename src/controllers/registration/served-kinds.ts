import type { Discovery } from '../../kube/discovery.ts';
import { groupOf, type Kind, type Resource } from '../../kube/objects.ts';
import type { DeletionRule } from '../../policy/deletion-rule.ts';
import { chooseVersion } from '../../views/view.ts';
import type { Assessment } from './assessment.ts';
import type { ServedSeal } from './webhooks.ts';

/** Discovery with a memory, so that a failed look-up takes away no webhook: requests would then pass unseen. */
export class ServedKinds {
  readonly #discovery: Discovery;
  readonly #lastServed = new Map<string, readonly Resource[]>();

  constructor(discovery: Discovery) {
    this.#discovery = discovery;
  }

  /** Every resource in the API group of this kind. Throws if the group does not answer. */
  async inGroupOf({ apiVersion }: Kind): Promise<readonly Resource[]> {
    const group = groupOf(apiVersion);
    const served = await this.#discovery.group(group);
    if (served.length > 0) this.#lastServed.set(group, served);
    else this.#lastServed.delete(group);
    return served;
  }

  /** The owners and referrers that keep their webhooks while the policy cannot be evaluated. Never rejects. */
  async stillGuarded(rule: DeletionRule): Promise<Pick<Assessment, 'owners' | 'seals'>> {
    const owners = await Promise.all(rule.owners.map((kind) => this.#lastSeen(kind)));
    const seals = await Promise.all(
      rule.seals.map(async (seal): Promise<ServedSeal[]> => {
        const { others } = seal.relation;
        const resource = await this.#lastSeen(others);
        const isReadable = resource && (others.ifServed || resource.apiVersion === others.apiVersion);
        return isReadable ? [{ seal, resource, isAdmitted: false }] : [];
      }),
    );
    return { owners: owners.filter((owner) => owner !== undefined), seals: seals.flat() };
  }

  /** In another version, if that is all there is. */
  async #lastSeen(kind: Kind): Promise<Resource | undefined> {
    const served = await this.inGroupOf(kind).catch(() => this.#lastServed.get(groupOf(kind.apiVersion)) ?? []);
    return chooseVersion(served, kind, { metadataOnly: true });
  }
}
