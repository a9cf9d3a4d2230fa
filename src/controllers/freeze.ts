import { DELETION_BUDGETS } from '../api/names.ts';
import { statusOf } from '../decisions/budgets/answers.ts';
import { describeFreeze, readFreeze } from '../decisions/freeze.ts';
import { unless } from '../kube/errors.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import { plainText } from '../reporting/text.ts';
import { topics } from '../views/wakeups.ts';
import type { ControllerContext, Subscribe } from './context.ts';

/** By a read begun after this call. A controller that subscribes is woken when the freeze ends. */
export async function isFrozen({ cluster, boundaries }: ControllerContext, subscribe?: Subscribe): Promise<boolean> {
  const { ownNamespace } = boundaries;
  subscribe?.(topics.namespace(ownNamespace));
  return (await readFreeze({ view: cluster.live(), ownNamespace })) !== undefined;
}

/** Reports a freeze and its end, and shows it in the status of each budget that it trips. No decision rests on that. */
export function runFreezeReport({ cluster, client, boundaries, events, audit, log, signal }: ControllerContext): void {
  const own = { name: boundaries.ownNamespace };
  const reconcile = async (): Promise<Outcome> => {
    const freeze = describeFreeze(cluster.namespaces.get(own)?.frozen);
    for (const { identity, object, enforcement } of cluster.rules.book().ofType('budget')) {
      const frozen = enforcement === 'Deny' && freeze !== undefined ? plainText(freeze) : undefined;
      if (statusOf(object).frozen === frozen) continue;
      const patch = { status: { frozen: frozen ?? null } };
      await unless([404], client.mergePatch(DELETION_BUDGETS, identity, patch, { subresource: 'status' }));
    }
    return DONE;
  };
  const queue = new WorkQueue({ name: 'freeze', reconcile, log, signal });
  queue.add();
  cluster.rules.onChange((now) => {
    if (now?.type === 'budget') queue.add();
  }, signal);
  cluster.namespaces.onChange((now, before) => {
    if (now?.name !== own.name || now.frozen === before?.frozen) return;
    queue.add();
    const freeze = describeFreeze(now.frozen);
    const message = freeze === undefined ? 'The freeze has ended.' : `Deletions are frozen: ${plainText(freeze)}`;
    const about = { apiVersion: NAMESPACES.apiVersion, kind: NAMESPACES.kind, ...own };
    audit.info({ audit: 'freeze', outcome: freeze === undefined ? 'ended' : 'frozen', object: about }, message);
    if (freeze === undefined) events.emit(about, 'Normal', 'FreezeEnded', message);
    else events.emit(about, 'Warning', 'DeletionsFrozen', message);
  }, signal);
}
