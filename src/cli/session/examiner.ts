import { queuedRecord } from '../../api/record.ts';
import { decide } from '../../decisions/decide.ts';
import type { Cluster, Decision, Deletion } from '../../decisions/decision.ts';
import { restores } from '../../decisions/restoring.ts';
import { allHolds } from '../../holds/find.ts';
import type { Hold, HoldingRule } from '../../holds/hold.ts';
import type { User } from '../../kube/access.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { describeDoubt, describeHold } from '../../reporting/holds.ts';
import type { Subject } from '../../views/snapshot.ts';
import { UnservedVersion } from '../../views/view.ts';
import { byText } from '../terminal/layout.ts';
import type { Caveats } from '../terminal/output.ts';

/** Makes the webhook's own decision for a person: under every rule, and with each doubt noted as not checked. */
export class Examiner {
  readonly snapshot: Cluster;
  readonly caveats: Caveats;
  /** Rules in files have no status, and are taken to be in force. */
  readonly caller: User | 'files';
  #blocking = new WeakSet<Hold>();

  constructor(snapshot: Cluster, caveats: Caveats, caller: User | 'files') {
    this.snapshot = snapshot;
    this.caveats = caveats;
    this.caller = caller;
  }

  /** For the cluster as it would be. Each of the two knows the other's holds. */
  supposing(changes: Partial<Cluster>): Examiner {
    const other = new Examiner({ ...this.snapshot, ...changes }, this.caveats, this.caller);
    other.#blocking = this.#blocking;
    return other;
  }

  isInForce(rule: HoldingRule): boolean {
    return this.caller === 'files' || rule.enforced !== undefined;
  }

  /** For a hold that this examiner has found. */
  refuses(hold: Hold): boolean {
    return this.#blocking.has(hold);
  }

  /** Whether the hold's policy exempts the caller. */
  exempts({ rule }: Hold): boolean {
    return rule.type === 'deletion' && this.caller !== 'files' && rule.exempts(this.caller);
  }

  /** What would happen if the caller deleted the object with kubectl, unless `asked` says who else does, or how. */
  async decide(asked: Subject & Partial<Deletion>): Promise<Decision> {
    const requester = this.caller === 'files' ? { username: '' } : this.caller;
    const options = { propagationPolicy: 'Background' };
    const decision = await decide(
      this.snapshot,
      { requester, options, ...asked, operation: 'DELETE', dryRun: true },
      allHolds,
    );
    for (const hold of decision.blocking.holds) this.#blocking.add(hold);
    for (const doubt of decision.found.doubts) {
      const { rule, cause } = doubt;
      const isUnserved = cause instanceof UnservedVersion;
      if (isUnserved && !this.isInForce(rule)) {
        this.caveats.warnings.add(`${rule.title} is not in force: ${cause.message}.`);
      } else {
        // These two causes are the same for every object, so naming the object would only repeat them.
        this.caveats.notChecked.add(describeDoubt({ ...doubt, contained: !isUnserved && !hasCode(cause, 403) }));
      }
    }
    return decision;
  }

  /** Those that refuse come first. */
  holdsIn({ found }: Decision): Hold[] {
    return found.holds.toSorted(byText((hold) => `${this.refuses(hold) ? 'a' : 'b'} ${describeHold(hold)}`));
  }

  async refusingHolds(object: KubeObject): Promise<Hold[]> {
    return this.holdsIn(await this.decide({ object, whole: false })).filter((hold) => this.refuses(hold));
  }

  /** What a queued deletion waits for. A replay passes neither `Restore` nor a policy that exempts the caller. */
  async holdsOnReplay(object: KubeObject): Promise<Hold[]> {
    const decision = await this.decide({ object, whole: false, options: queuedRecord(object)?.options ?? {} });
    const isPassed = (hold: Hold): boolean =>
      (restores(hold) && this.isInForce(hold.rule)) || Boolean(decision.exempted?.holds.includes(hold));
    return this.holdsIn(decision).filter((hold) => this.refuses(hold) || isPassed(hold));
  }

  /** Undefined if the read fails, which is then noted as not checked. */
  async attempt<T>(what: string, read: Promise<T>): Promise<T | undefined> {
    try {
      return await read;
    } catch (error) {
      this.caveats.notChecked.add(`${what}: ${messageOf(error)}`);
      return undefined;
    }
  }
}
