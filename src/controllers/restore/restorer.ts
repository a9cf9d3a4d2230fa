import { RESTORED_ANNOTATION } from '../../archive/deletions.ts';
import { readableIn, type Stored } from '../../archive/format.ts';
import { ArchiveSecrets } from '../../archive/secrets.ts';
import { SETTLED_AFTER_MS } from '../../archive/survey.ts';
import { genuinePending, type PendingRestore } from '../../decisions/pending-restore.ts';
import { isRevokedByDeletion, RESTORES_AT_FULL_SPEED } from '../../decisions/restoring.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { Informer } from '../../kube/informer.ts';
import {
  describeObject,
  identityOf,
  isTerminating,
  kindKey,
  type KubeObject,
  type Resource,
} from '../../kube/objects.ts';
import { SECRETS } from '../../kube/resources.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { RestoreOutcome } from '../../reporting/metrics.ts';
import { restoredMessage } from '../../reporting/restores.ts';
import { kubectlAddress } from '../../reporting/text.ts';
import { snapshotOf, type Snapshot } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';
import { handBack, manifestToRestore, queueAgain } from './bring-back.ts';
import { needFor, type Needed } from './need.ts';

/** Restores that run side by side share their reads. */
const CONCURRENCY = 16;

const LONGEST_RETRY_MS = 10_000;

/** No watch of ours follows a deleted object. It is looked at often at first, and seldom once it has been stuck for long. */
const SHORTEST_POLL_MS = 1_000;
const LONGEST_POLL_MS = 30_000;

/** How long past its time a restore waits for a doubt to clear, or for a holder that is itself about to be restored. */
const PATIENCE_MS = 30_000;

interface RestoreContext extends ControllerContext {
  readonly secrets: ArchiveSecrets;
  /** The pending copies. */
  readonly watched: Informer<Stored | undefined>;
  /** The resourceVersion of each pending copy that nothing needed at the last look. Losing it only costs a look. */
  readonly unneeded: Map<string, string>;
}

interface Pending {
  readonly stored: Stored;
  readonly copy: KubeObject;
  readonly restore: PendingRestore;
}

/**
 * Creates again what was deleted under `Restore` and is still needed. The pending copy is all of its state, and goes
 * last, so a crash at any point loses nothing.
 */
export function runRestorer(term: ControllerContext): void {
  const { client, boundaries, metrics } = term;
  const secrets = new ArchiveSecrets(client, boundaries.ownNamespace);
  const watched = new Informer(term, SECRETS, secrets.selecting('pending'), readableIn);
  const context: RestoreContext = { ...term, secrets, watched, unneeded: new Map() };
  const queue = new WorkQueue({
    ...context,
    name: 'restore',
    concurrency: CONCURRENCY,
    longestRetryMs: LONGEST_RETRY_MS,
    reconcile: (name) => reconcile(context, name),
  });
  watched.onChange((now, before) => {
    if (before) context.unneeded.delete(before.name);
    if (now) queue.add(now.name);
  });
  watched.start();
  metrics.observe({ restoresDue: () => watched.values().flatMap((each) => (each ? [dueOf(each)] : [])) });
}

async function reconcile(context: RestoreContext, name: string): Promise<Outcome> {
  const { cluster, boundaries, signingKey } = context;
  const indexed = await context.secrets.get(name);
  if (indexed?.role !== 'pending') return DONE;
  if (dueOf(indexed) > Date.now()) return againAfter(dueOf(indexed) - Date.now());

  const { objects, ...stored } = await context.secrets.open(name);
  const [copy] = objects;
  if (stored.resourceVersion !== indexed.resourceVersion) return againAfter(0);
  const restore = copy && genuinePending(stored.index, copy, signingKey.current());
  if (!restore || isRevokedByDeletion({ object: copy, whole: true })) return disown(context, stored);
  const pending = { stored, copy, restore };

  const snapshot = snapshotOf(boundaries, await cluster.rules.current(), cluster.live());
  const resource = await snapshot.view.resource(copy);
  if (!resource) return end(context, pending, 'unneeded');
  const namesake = await snapshot.view.get(resource, copy.metadata, { metadataOnly: true });
  return namesake ? meet(context, pending, resource, namesake) : restoreIfNeeded(context, snapshot, pending, resource);
}

async function meet(
  context: RestoreContext,
  pending: Pending,
  resource: Resource,
  namesake: KubeObject,
): Promise<Outcome> {
  const { copy, restore } = pending;
  const { uid, resourceVersion, annotations } = namesake.metadata;
  if (annotations?.[RESTORED_ANNOTATION] === copy.metadata.uid) {
    // By a person, or by an attempt that was cut short. Nobody knows who has wanted it since, so it is not queued.
    await handBack(context.client, resource, namesake, copy);
    return end(context, pending, 'already_back');
  }
  if (uid !== copy.metadata.uid) return end(context, pending, 'name_taken');
  const ageMs = Date.now() - Date.parse(restore.at);
  // The deletion of a later version would be reviewed again, and this copy must not undo a change.
  const mayYetGo = ageMs < SETTLED_AFTER_MS && resourceVersion === copy.metadata.resourceVersion;
  if (!mayYetGo && !isTerminating(namesake)) return end(context, pending, 'not_deleted');
  return againAfter(Math.min(Math.max(ageMs / 10, SHORTEST_POLL_MS), LONGEST_POLL_MS));
}

async function restoreIfNeeded(
  context: RestoreContext,
  snapshot: Snapshot,
  pending: Pending,
  resource: Resource,
): Promise<Outcome> {
  const { stored, copy, restore } = pending;
  const need = await needFor(snapshot, copy, restore);
  const isPatient = Date.now() < dueOf(stored) + PATIENCE_MS;
  if (need.is === 'in doubt' && isPatient) return againAfter(SHORTEST_POLL_MS);
  if ('finding' in need) return bringBack(context, pending, resource, need);
  // One look is several reads. Between them a holder can be orphaned, and then seem to go with its owner.
  const isFirstLook = context.unneeded.get(stored.name) !== stored.resourceVersion;
  context.unneeded.set(stored.name, stored.resourceVersion);
  if (need.is === 'none' && (isFirstLook || (isPatient && mayRegainHolder(context, snapshot, pending))))
    return againAfter(SHORTEST_POLL_MS);
  return end(context, pending, 'unneeded');
}

/** A pull Secret is needed again once the ServiceAccount that was deleted with it is back. */
function mayRegainHolder({ watched, unneeded }: RestoreContext, { rules }: Snapshot, { copy }: Pending): boolean {
  const kinds = rules.policiesFor(copy).flatMap(({ relations }) => relations.map(({ others }) => kindKey(others)));
  return watched.values().some((other) => {
    const entry = other && !unneeded.has(other.name) && other.index.entries[0];
    return entry && entry.namespace === copy.metadata.namespace && kinds.includes(kindKey(entry));
  });
}

async function bringBack(
  context: RestoreContext,
  pending: Pending,
  resource: Resource,
  need: Needed,
): Promise<Outcome> {
  const { client, events } = context;
  const { stored, copy, restore } = pending;
  // It may have been forgotten, cancelled or replaced during the reads.
  if ((await context.secrets.get(stored.name))?.resourceVersion !== stored.resourceVersion) return againAfter(0);
  const created = await client.create(resource, manifestToRestore(copy, restore)).catch((error: unknown) => {
    if (!hasCode(error, 409)) reportFailure(context, pending, error);
    throw error;
  });
  const queued =
    need.is === 'for a rollout' ? await queueAgain(context, resource, created, pending, need.finding) : undefined;
  const object = identityOf(created);
  events.emit(object, 'Warning', 'Restored', restoredMessage(object, restore.user, need.finding, queued !== undefined));
  if (restore.count >= RESTORES_AT_FULL_SPEED) {
    const message =
      `Restored ${restore.count + 1} times in a row, last after ${restore.user} deleted it. Each restore now waits longer. ` +
      `Stop what deletes it or what uses it, or run: kubectl hold override ${kubectlAddress(object)} --reason TEXT`;
    events.emit(object, 'Warning', 'RestoreContested', message);
    context.metrics.contestedRestores.inc();
  }
  report(context, pending, queued ? 'restored_for_rollout' : 'restored');
  await handBack(client, resource, queued ?? created, copy);
  await context.secrets.settle(stored, { keep: true });
  return DONE;
}

async function end(context: RestoreContext, pending: Pending, outcome: RestoreOutcome): Promise<Outcome> {
  await context.secrets.settle(pending.stored, { keep: outcome !== 'not_deleted' });
  report(context, pending, outcome);
  return DONE;
}

/** It stays as an ordinary copy, which a person can restore: it may be genuine, and signed with a key that was replaced. */
async function disown({ secrets, audit, metrics }: RestoreContext, stored: Stored): Promise<Outcome> {
  await secrets.settle(stored, { keep: true });
  metrics.restore('invalid');
  const line = { audit: 'restore', outcome: 'invalid', object: stored.index.entries[0], secret: stored.name };
  audit.info(line, 'a pending copy that Kubehold did not sign');
  return DONE;
}

function reportFailure(context: RestoreContext, pending: Pending, error: unknown): void {
  const message = `It could not be restored, which will be tried again: ${messageOf(error)}`;
  context.events.emit(identityOf(pending.copy), 'Warning', 'RestoreFailed', message);
  report(context, pending, 'failed');
}

function report({ audit, metrics }: RestoreContext, { copy, restore }: Pending, outcome: RestoreOutcome): void {
  const line = { audit: 'restore', outcome, object: identityOf(copy), user: restore.user, requestedAt: restore.at };
  metrics.restore(outcome);
  audit.info(line, `restore of ${describeObject(line.object)}: ${outcome}`);
}

/** One with no time is not Kubehold's, and is dealt with at once. */
function dueOf({ index }: Stored): number {
  return Date.parse(index.pending?.due ?? '') || 0;
}
