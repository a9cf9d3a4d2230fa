import { allHolds, anyHolds, type Question } from '../holds/find.ts';
import { denies, filtered, neverWorked, type Finding, type HoldingRule } from '../holds/hold.ts';
import { identityOf } from '../kube/objects.ts';
import { planArchiving } from './archiving.ts';
import { applyBudgets } from './budgets/budgets.ts';
import { blockedBy, type Cluster, type Decision, type Deletion, type Step } from './decision.ts';
import { applyExemptions } from './exemptions.ts';
import { applyOverride, asksForOverride } from './override.ts';
import { planQueueing } from './queueing.ts';
import { planRestore } from './restoring.ts';
import { planWaiting } from './waiting.ts';

/** In order: each sees what those before it have made of the decision. */
const STEPS: readonly Step[] = [
  // Those that can let a held object go.
  applyExemptions,
  applyOverride,
  planRestore,
  // This one can have the client wait for holders that are leaving.
  planWaiting,
  // This one can refuse what nothing holds.
  applyBudgets,
  planArchiving,
  // Those that say what becomes of a refusal.
  planQueueing,
];

/**
 * What happens to this deletion. It writes nothing: whoever acts on the decision carries out its effects.
 * The webhook, replay, teardown and the command line all ask here, so that they cannot disagree.
 */
export async function decide(cluster: Cluster, deletion: Deletion, question: Question = anyHolds): Promise<Decision> {
  const { object, operation, counts = () => true } = deletion;
  const applies = (rule: HoldingRule): boolean => counts(rule) && (operation === 'DELETE' || rule.evictions);
  // An override needs a right on every rule that holds the object.
  const found = await (asksForOverride(cluster, deletion) ? allHolds : question)(cluster, deletion, applies);
  const effective = await inEffect(cluster, deletion, found);
  const { outcome, blocking } = blockedBy(filtered(effective, ({ rule }) => denies(rule)));
  // Spelled out, `queueing` too: adding a field to a spread object is slow enough to cost a quarter of the throughput.
  let decision: Decision = {
    outcome,
    blocking,
    object: identityOf(object),
    found,
    reported: filtered(effective, ({ rule }) => !denies(rule)),
    queueing: undefined,
    effects: [],
  };
  for (const step of STEPS) decision = await step(cluster, deletion, decision);
  return decision;
}

/** Without the holds that no webhook would be asked about, and the doubts of rules that have never worked. */
async function inEffect({ webhookFinds }: Cluster, deletion: Deletion, { holds, doubts }: Finding): Promise<Finding> {
  const finds = webhookFinds && (await Promise.all(holds.map((hold) => webhookFinds(hold, deletion))));
  return {
    holds: holds.filter((_, index) => finds?.[index] ?? true),
    doubts: doubts.filter((doubt) => !neverWorked(doubt)),
  };
}
