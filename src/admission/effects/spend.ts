import { withBudgets } from '../../decisions/budgets/budgets.ts';
import type { Receipt } from '../../decisions/budgets/spender.ts';
import { decide } from '../../decisions/decide.ts';
import { denies } from '../../holds/hold.ts';
import { messageOf } from '../../kube/errors.ts';
import { before } from '../../kube/time.ts';
import { tripMessage } from '../../reporting/budgets.ts';
import type { EffectHandler } from './effect.ts';

export const spend: EffectHandler<'spend'> = async (context, decision, { budgets, spending }) => {
  const { cluster, deletion, spender, events, deadline } = context;
  if (deletion.webhook === 'report') {
    // This webhook has not asked the rules that refuse, and what another refuses must not be counted.
    const enforced = await decide(cluster, { ...deletion, webhook: 'enforce', counts: denies, dryRun: true });
    if (enforced.outcome !== 'allow') return decision;
  }
  const unknown = (error: unknown): Receipt => ({
    answers: budgets.map((budget) => ({ budget, state: { is: 'unknown', why: messageOf(error) } })),
    tripped: [],
  });
  const { answers, tripped } = await before(deadline, spender.spend(budgets, spending, deadline)).catch(unknown);
  for (const budget of tripped)
    events.emit(budget.identity, 'Warning', 'BudgetTripped', tripMessage(budget, spending.user, decision.object));
  return withBudgets(decision, spending.user, answers);
};
