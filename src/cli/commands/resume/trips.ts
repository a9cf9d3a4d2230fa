import { DELETION_BUDGETS } from '../../../api/names.ts';
import { BLOCKED_SELECTOR, queuedRecord } from '../../../api/record.ts';
import { readableLedger } from '../../../decisions/budgets/answers.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { hasCode } from '../../../kube/errors.ts';
import { groupOf, qualifiedPlural, type Resource } from '../../../kube/objects.ts';
import type { BudgetRule } from '../../../policy/budget-rule.ts';
import { userNamed } from '../../../policy/subjects.ts';
import { isTargeted } from '../../../views/targeting.ts';
import type { Found } from '../../session/inventory.ts';
import type { Session } from '../../session/session.ts';

/** An attempt loses only to a deletion that is counted in the few milliseconds that it takes. */
const MAX_ATTEMPTS = 50;

/** The queued deletions that would meet one of these trips, and those of the budgets' kinds and API groups that could not be searched. */
export async function stoppedReplays(
  session: Session,
  budgets: readonly BudgetRule[],
  only?: string,
): Promise<{ stopped: Found[]; unread: string[] }> {
  const { view, rules, inventory } = session;
  const ledgers = new Map(budgets.map((budget) => [budget, readableLedger(budget, budget.object)]));
  const stopped: Found[] = [];
  const groups = new Set(budgets.flatMap(({ targets }) => targets.map(({ apiVersion }) => groupOf(apiVersion))));
  const unread = (await inventory.served()).failures.map(({ group }) => group).filter((group) => groups.has(group));
  const onUnread = (resource: Resource): void => {
    if (rules.aimedAt('budget', resource).some((budget) => ledgers.has(budget))) unread.push(qualifiedPlural(resource));
  };
  for (const found of await inventory.search({ labelSelector: BLOCKED_SELECTOR, onUnread })) {
    const { object } = found;
    const user = queuedRecord(object)?.user;
    if (user === undefined) continue;
    const meets = rules
      .aimedAt('budget', object)
      .filter((budget) => ledgers.has(budget) && !budget.isExempt(userNamed(user)))
      .filter((budget) => budget.per === 'Cluster' || (only ?? user) === user)
      .filter((budget) => ledgers.get(budget)?.isTrippedFor(user) ?? true)
      .map((budget) => isTargeted(view, budget, { object, whole: false }).catch(() => true));
    if ((await Promise.all(meets)).includes(true)) stopped.push(found);
  }
  return { stopped, unread };
}

export async function resetTrips(client: KubeClient, budget: BudgetRule, user: string | undefined): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const stored = await client.get(DELETION_BUDGETS, budget.identity);
    if (!stored) return;
    const ledger = readableLedger(budget, stored);
    ledger?.reset(user);
    const { ledger: rows = null, tripped = null, trippedBy = null } = ledger?.status() ?? {};
    const { resourceVersion } = stored.metadata;
    const patch = { metadata: { resourceVersion }, status: { ledger: rows, tripped, trippedBy } };
    try {
      await client.mergePatch(DELETION_BUDGETS, budget.identity, patch, { subresource: 'status' });
      return;
    } catch (error) {
      if (!hasCode(error, 409) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

export function isTripped(budget: BudgetRule, user: string | undefined): boolean {
  const ledger = readableLedger(budget, budget.object);
  return !ledger || (user === undefined ? ledger.trips > 0 : ledger.isTrippedFor(user));
}
