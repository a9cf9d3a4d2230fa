import { ArchiveSecrets } from '../archive/secrets.ts';
import { SETTLED_AFTER_MS } from '../archive/survey.ts';
import { sweep } from '../archive/sweep.ts';
import { LONGEST_TIMER_MS } from '../kube/time.ts';
import { DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import type { ControllerContext } from './context.ts';
import { isFrozen } from './freeze.ts';

/** A sweep lists the whole archive, so the rest after it is this many times as long as it took, and at least a second. */
const REST_FACTOR = 100;
const SHORTEST_REST_MS = 1_000;
const LONGEST_REST_MS = SETTLED_AFTER_MS;

/** Sweeps the archive whenever a copy falls due. With none due, it sends no request. */
export function runArchiveSweeper(context: ControllerContext): void {
  const { archive, boundaries, client, cluster, metrics, signal } = context;
  const secrets = new ArchiveSecrets(client, archive.secrets.namespace);
  let confirmedUpTo = -Infinity;
  let restUntil = 0;
  let dueAt = Infinity;
  let timer: NodeJS.Timeout | undefined;
  const schedule = (at: number): void => {
    if (at >= dueAt || signal.aborted) return;
    dueAt = at;
    clearTimeout(timer);
    timer = setTimeout(() => queue.add(), Math.min(Math.max(at, restUntil) - Date.now(), LONGEST_TIMER_MS));
  };
  const reconcile = async (): Promise<Outcome> => {
    dueAt = Infinity;
    const now = Date.now();
    const mayExpire = !(await isFrozen(context));
    const onExpired = (): void => metrics.copyRemoved('expired');
    const swept = await sweep(secrets, { now, confirmedUpTo, mayExpire, onExpired });
    confirmedUpTo = swept.confirmedUpTo;
    restUntil = Date.now() + Math.min(Math.max((Date.now() - now) * REST_FACTOR, SHORTEST_REST_MS), LONGEST_REST_MS);
    schedule(swept.nextAt);
    return DONE;
  };
  const queue = new WorkQueue({ ...context, name: 'archive', reconcile });
  archive.size.onStored(({ role, index }) => {
    const at = Date.parse(index.at);
    if (role === 'pending') return;
    // One that was pending for long is confirmed already, and has yet to expire.
    schedule(Math.min(Date.parse(index.expires), at > confirmedUpTo ? at + SETTLED_AFTER_MS : Infinity));
  }, signal);
  // A freeze pauses expiry.
  cluster.namespaces.onChange((now, before) => {
    if (now?.name === boundaries.ownNamespace && now.frozen !== before?.frozen) queue.add();
  }, signal);
  signal.addEventListener('abort', () => clearTimeout(timer));
  queue.add();
}
