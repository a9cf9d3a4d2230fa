import { identityOf, isTerminating, type Identity } from '../kube/objects.ts';
import { containedHolds, isContainer } from './containment.ts';
import { directHolds, orDoubt, withoutUnusableRules, type RuleFilter } from './direct-holds.ts';
import { denies, merged, NOTHING, type Finding, type Hold, type Holder } from './hold.ts';
import { readSubject, type Situation, type Subject } from './situation.ts';

export interface InquiryOptions {
  /** Which rules to ask. Default: those that refuse. */
  readonly counts?: RuleFilter;
  /** Whether every holder must be exact. By default one certain holder is enough, and the others may be hints. */
  readonly thorough?: boolean;
  /** In a terminating namespace, count the holders that Kubehold may not delete, although admission would not. */
  readonly patient?: boolean;
  /** Keep the doubts about rules that have never been in force. For a reader whose rights are not Kubehold's. */
  readonly everyDoubt?: boolean;
}

/**
 * Answers "what holds this object?", for admission, replay, teardown and the command line alike.
 * One inquiry may be about several objects; it reads nothing twice, so make a new one to see later changes.
 */
export class Inquiry {
  readonly situation: Situation;
  readonly #counts: RuleFilter;
  readonly #thorough: boolean;
  readonly #patient: boolean;
  readonly #sift: (finding: Finding) => Finding;
  #holdersByUid: Map<string, Promise<readonly Holder[]>> | undefined;

  constructor(
    situation: Situation,
    { counts = denies, thorough = false, patient = false, everyDoubt = false }: InquiryOptions = {},
  ) {
    this.situation = situation;
    this.#counts = counts;
    this.#thorough = thorough;
    this.#patient = patient;
    this.#sift = everyDoubt ? (finding) => finding : withoutUnusableRules;
  }

  /** Nothing holds an object that is already terminating. A rule that cannot be evaluated is a doubt. */
  async holdsOn(subject: Subject): Promise<Finding> {
    const { object } = subject;
    if (isTerminating(object)) return NOTHING;
    if (isContainer(object)) {
      const both = [this.#direct(subject, this.#thorough), containedHolds(this.situation, subject, this.#counts)];
      return this.#sift(merged(await Promise.all(both)));
    }
    const finding = this.#sift(await this.#direct(subject, this.#thorough));
    const { namespace } = object.metadata;
    if (!namespace || finding.holds.length === 0 || !(await this.situation.view.isTerminating(namespace)))
      return finding;

    // Some holds may be waived now, so one certain holder is no longer enough.
    const { holds, doubts } = this.#sift(await this.#direct(subject, true));
    const kept = holds.map((hold) => orDoubt(hold.rule, hold.on, this.#unlessWaived(hold, namespace)));
    return merged([{ holds: [], doubts }, ...(await Promise.all(kept))]);
  }

  /**
   * A chain from the hold's holder, through what holds that, back to the held object; undefined if there is none.
   * Gives up after looking at `limit` objects. With `within`, only objects in that namespace are followed.
   */
  async cycleThrough(
    { on, holder }: Hold,
    options: { within?: string; limit?: number } = {},
  ): Promise<Identity[] | undefined> {
    const { within, limit = Infinity } = options;
    const visited = new Set([holder?.uid]);
    let chains: Holder[][] = holder ? [[holder]] : [];
    while (chains.length > 0 && visited.size <= limit) {
      const longer = await Promise.all(
        chains.map(async (chain) => (await this.#holdersOf(chain.at(-1))).map((next) => [...chain, next])),
      );
      chains = [];
      for (const chain of longer.flat()) {
        const last = chain.at(-1);
        if (last?.uid === on.uid) return chain;
        if (visited.has(last?.uid) || (within && last?.namespace !== within)) continue;
        visited.add(last?.uid);
        chains.push(chain);
      }
    }
    return undefined;
  }

  #direct(subject: Subject, thorough: boolean): Promise<Finding> {
    return directHolds(this.situation, subject, this.#counts, { thorough });
  }

  /** In a terminating namespace, a hold from inside is waived if nobody could otherwise ever end it. */
  async #unlessWaived(hold: Hold, namespace: string): Promise<Finding> {
    const { view } = this.situation;
    const { holder } = hold;
    if (holder?.namespace === namespace) {
      const resource =
        holder.terminating || this.#patient ? undefined : await view.resource(holder, { metadataOnly: true });
      if (resource && !(await view.kubeholdMayDelete(resource, namespace))) return NOTHING;
      if (await this.cycleThrough(hold, { within: namespace })) return NOTHING;
    }
    return { holds: [hold], doubts: [] };
  }

  #holdersOf(object: Holder | undefined): Promise<readonly Holder[]> {
    if (!object || !this.situation.rules.guards(object)) return Promise.resolve([]);
    this.#holdersByUid ??= new Map();
    const holders = this.#holdersByUid.get(object.uid) ?? this.#readHoldersOf(object);
    this.#holdersByUid.set(object.uid, holders);
    return holders;
  }

  async #readHoldersOf(object: Holder): Promise<readonly Holder[]> {
    const resource = await this.situation.view.resource(object, { metadataOnly: true });
    const subject = resource && (await readSubject(this.situation, resource, object));
    if (!subject || identityOf(subject.object).uid !== object.uid) return [];
    const { holds } = await directHolds(this.situation, subject, denies, { thorough: true });
    return holds.flatMap(({ holder }) => holder ?? []);
  }
}
