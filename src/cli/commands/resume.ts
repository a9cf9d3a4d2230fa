import { Argument, Option } from 'commander';
import { DELETION_BUDGETS, FROZEN_ANNOTATION } from '../../api/names.ts';
import { statusOf } from '../../decisions/budgets/answers.ts';
import { readFreeze } from '../../decisions/freeze.ts';
import { isAllowed } from '../../kube/access.ts';
import { hasCode, unless } from '../../kube/errors.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import { qualifiedPlural } from '../../kube/objects.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import type { BudgetRule } from '../../policy/budget-rule.ts';
import { counted } from '../../reporting/text.ts';
import { changeOptions, clusterOptions, type ChangeFlags, type Syntax } from '../flags.ts';
import { cancelOne, entriesAmong } from '../session/queue.ts';
import { openSession, type Session } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { EXIT, paragraphs, print, printText, section, type Exit } from '../terminal/output.ts';
import { queueTable } from '../terminal/queue-report.ts';
import { isTripped, resetTrips, stoppedReplays } from './resume/trips.ts';

interface ResumeFlags extends ChangeFlags {
  readonly user?: string;
  readonly keepQueued?: boolean;
}

export const syntax: Syntax = {
  arguments: [new Argument('[budget]', 'default: the freeze or, if there is none, every tripped budget')],
  options: [
    new Option('--user <name>', 'only the trip of this requester'),
    new Option('--keep-queued', 'let the queued deletions that the trip has stopped go ahead'),
    ...changeOptions(),
    ...clusterOptions('has no effect'),
  ],
  examples: ['kubectl hold resume', 'kubectl hold resume namespaces --user ada'],
};

export async function run(flags: ResumeFlags, [word]: readonly string[]): Promise<Exit> {
  const name = word?.replace(/^deletionbudgets?(\.kubehold\.io)?\//i, '');
  const session = await openSession(flags);
  const all = session.rules.ofType('budget');
  const frozen = await readFreeze(session.examiner.snapshot).catch((error: unknown) => {
    if (!hasCode(error, 403)) throw error;
    // The status is late, and stays so while Kubehold is down.
    return all.map(({ object }) => statusOf(object).frozen).find(Boolean);
  });
  if (name === undefined && flags.user === undefined && frozen !== undefined) return endFreeze(session, flags, frozen);

  if (frozen !== undefined)
    session.caveats.warnings.add(`the freeze goes on. To end it: ${session.forCopying('kubectl hold resume')}`);
  // The session makes do with the rules that it may read, and "nothing is tripped" must not come of that.
  await unless([404], session.client.list(DELETION_BUDGETS, { metadataOnly: true }));
  const named = all.filter(({ identity }) => (name ?? identity.name) === identity.name);
  if (name !== undefined && named.length === 0) {
    const names = all.map(({ identity }) => identity.name);
    const nearest = nearestName(name, names);
    throw new Error(`there is no DeletionBudget ${name}${nearest ? `; did you mean ${nearest}?` : ''}`);
  }
  const met = named.filter((budget) => isTripped(budget, flags.user));
  // Everybody meets a cluster-wide trip, but --user alone must not end one that somebody else has caused.
  const isOthers = ({ per, object }: BudgetRule): boolean =>
    name === undefined && flags.user !== undefined && per === 'Cluster' && statusOf(object).trippedBy !== flags.user;
  for (const budget of met.filter(isOthers))
    session.caveats.warnings.add(`${describeTrips(budget)} It counts everybody, so name it to resume it.`);
  const tripped = met.filter((budget) => !isOthers(budget));
  if (tripped.length > 0) return resetBudgets(session, flags, tripped);
  const whose = flags.user === undefined ? '' : ` for ${flags.user}`;
  const none = name === undefined ? `No budget is tripped${whose}.` : `DeletionBudget ${name} is not tripped${whose}.`;
  printText({ ...session.caveats, notChecked: new Set() }, [none]);
  return EXIT.fine;
}

function endFreeze({ client, examiner }: Session, flags: ResumeFlags, freeze: string): Promise<Exit> {
  const { ownNamespace: name, rules } = examiner.snapshot;
  const tripped = rules.ofType('budget').filter((budget) => isTripped(budget, undefined));
  print(
    paragraphs(
      [`Deletions are frozen: ${freeze}`, 'Replays, teardowns and cleanups go on when that ends.'],
      section('These stay tripped until you resume again:', tripped.map(describeTrips)),
    ),
  );
  return withConsent(client, flags, 'End the freeze?', async () => {
    await client.mergePatch(NAMESPACES, { name }, { metadata: { annotations: { [FROZEN_ANNOTATION]: null } } });
    print(['The freeze has ended.']);
    return EXIT.fine;
  });
}

async function resetBudgets(session: Session, flags: ResumeFlags, budgets: readonly BudgetRule[]): Promise<Exit> {
  const { client, caveats } = session;
  const { user, keepQueued } = flags;
  for (const { identity, title } of budgets) {
    const action = { verb: 'patch', resource: DELETION_BUDGETS, subresource: 'status', name: identity.name };
    if (await isAllowed(client, action)) continue;
    const text = `Nothing was changed: to resume ${title}, you need to patch ${qualifiedPlural(DELETION_BUDGETS)}/status.`;
    print([{ text, tone: 'bad' }]);
    return EXIT.no;
  }
  const { stopped, unread } = await stoppedReplays(session, budgets, user);
  if (unread.length > 0 && !keepQueued) {
    throw new Error(
      `nothing was resumed: ${unread.join(', ')} could not be listed, and their queued deletions would go ahead. To allow that, pass --keep-queued`,
    );
  }
  const entries = await entriesAmong(session, stopped);
  const fate = keepQueued ? 'go ahead once nothing holds them' : 'be cancelled (--keep-queued keeps them)';
  const queued = entries.length > 0 ? [`These queued deletions will ${fate}:`, ...queueTable(session, entries)] : [];
  printText(caveats, budgets.map(describeTrips), queued);
  const whose = user === undefined ? '' : ` for ${user}`;
  return withConsent(client, flags, `Resume ${counted(budgets.length, 'budget')}${whose}?`, async () => {
    // First, since they would go ahead at once.
    for (const entry of keepQueued ? [] : entries) {
      if ((await cancelOne(client, entry)) === EXIT.couldNotAnswer)
        throw new Error('nothing was resumed; have that deletion cancelled, or pass --keep-queued');
    }
    for (const budget of budgets) {
      await resetTrips(client, budget, user);
      print([`${budget.title} is resumed${budget.per === 'User' ? whose : ''}.`]);
    }
    return EXIT.fine;
  });
}

function describeTrips({ title, object }: BudgetRule): string {
  const { trippedBy } = statusOf(object);
  return trippedBy ? `${title} was tripped by ${trippedBy}.` : `${title} has a damaged ledger.`;
}
