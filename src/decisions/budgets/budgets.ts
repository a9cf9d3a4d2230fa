import { DELETION_BUDGETS } from '../../api/names.ts';
import type { User } from '../../kube/access.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { isTerminating } from '../../kube/objects.ts';
import type { BudgetRule } from '../../policy/budget-rule.ts';
import { isExcluded } from '../../views/snapshot.ts';
import { isTargeted } from '../../views/targeting.ts';
import type { Cluster, Decision, Deletion, Step } from '../decision.ts';
import { readFreeze } from '../freeze.ts';
import { brakes, ledgerOf, statusOf, stops, type BudgetAnswer } from './answers.ts';
import type { Spending } from './ledger.ts';
import { merelyFollows, payerOf, wasCounted } from './payer.ts';

/** Refuses a deletion that meets a tripped budget or a freeze, and has one that is allowed counted. */
export const applyBudgets: Step = async (cluster, deletion, decision) => {
  const aimed = cluster.rules.aimedAt('budget', deletion.object);
  const payer = aimed.length > 0 ? payerOf(cluster, deletion) : undefined;
  if (!payer) return decision;
  const budgets = await budgetsMet(cluster, deletion, payer, aimed);
  if (budgets.length === 0) return decision;
  const { username: user } = payer;
  const spending = { user, uid: deletion.object.metadata.uid, began: cluster.now, webhook: deletion.webhookNumber };
  const isAllowed = decision.outcome === 'allow';
  const counts = isAllowed && !wasCounted(deletion);
  const isForReal = counts && deletion.webhook !== undefined && !deletion.dryRun;
  const spends = isForReal && cluster.signingKey !== undefined;
  const frozen = await frozenAmong(cluster, budgets);
  if (frozen.some(isAllowed ? stops : brakes)) return withBudgets(decision, user, frozen);

  // First, since a refusal there makes the other effects needless.
  if (spends) return { ...decision, effects: [{ type: 'spend', budgets, spending }, ...decision.effects] };
  if (isForReal) {
    const why = 'the review did not come on the current webhook path';
    const answers = budgets.map((budget): BudgetAnswer => ({ budget, state: { is: 'unknown', why } }));
    return withBudgets(decision, user, answers);
  }
  const answers = (await Promise.all(budgets.map((budget) => consult(cluster, budget, spending)))).flat();
  // A deletion that does not count is not the one past max.
  const applies = ({ state }: BudgetAnswer): boolean =>
    counts || state.is === 'tripped' || (isAllowed && state.is === 'unknown');
  return withBudgets(decision, user, answers.filter(applies));
};

export function withBudgets(decision: Decision, user: string, answers: readonly BudgetAnswer[]): Decision {
  const told = { ...decision, budgets: { user, answers } };
  if (answers.some(brakes))
    return { ...told, outcome: 'refuse', effects: [], queueing: { is: 'not queued', why: 'a budget refuses it' } };
  return decision.outcome === 'allow' && answers.some(stops) ? { ...told, outcome: 'undecided', effects: [] } : told;
}

/** In the order in which every replica writes them. */
async function budgetsMet(
  cluster: Cluster,
  deletion: Deletion,
  payer: User,
  aimed: readonly BudgetRule[],
): Promise<BudgetRule[]> {
  const { object, operation, webhook } = deletion;
  if (operation !== 'DELETE' || isTerminating(object) || isExcluded(cluster, object)) return [];
  const candidates = aimed.filter(({ isExempt }) => !isExempt(payer));
  // An object that cannot be evaluated is counted, or breaking one would be a way past the budget.
  const matches = await Promise.all(
    candidates.map((each) => isTargeted(cluster.view, each, deletion).catch(() => true)),
  );
  const budgets = candidates.filter((_, index) => matches[index]).sort((a, b) => (a.title < b.title ? -1 : 1));
  // One review spends from them all, or Warn would count what Deny refuses.
  const spender = budgets.some(({ enforcement }) => enforcement === 'Deny') ? 'enforce' : 'report';
  if (budgets.length === 0 || (webhook ?? spender) !== spender) return [];
  return (await merelyFollows(cluster, deletion, payer)) ? [] : budgets;
}

async function frozenAmong(cluster: Cluster, budgets: readonly BudgetRule[]): Promise<BudgetAnswer[]> {
  const answers = budgets
    .filter(({ enforcement }) => enforcement === 'Deny')
    .map(async (budget): Promise<BudgetAnswer[]> => {
      try {
        const freeze = await readFreeze(cluster).catch((error: unknown) => {
          // A user of the command line may be able to read the budget, but not Kubehold's namespace.
          if (hasCode(error, 403) && !cluster.signingKey) return statusOf(budget.object).frozen;
          throw error;
        });
        return freeze === undefined ? [] : [{ budget, state: { is: 'frozen', freeze } }];
      } catch (error) {
        return [{ budget, state: { is: 'unknown', why: messageOf(error) } }];
      }
    });
  return (await Promise.all(answers)).flat();
}

/** What the budget would say now. Nothing, if it has just been deleted. */
async function consult({ view, now }: Cluster, budget: BudgetRule, spending: Spending): Promise<BudgetAnswer[]> {
  try {
    const stored = await view.get(DELETION_BUDGETS, budget.identity);
    return stored ? [{ budget, state: ledgerOf(budget, stored, now).judge(spending) }] : [];
  } catch (error) {
    return [{ budget, state: { is: 'unknown', why: messageOf(error) } }];
  }
}
