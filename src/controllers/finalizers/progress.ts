import { canonicalJson } from '../../api/digest.ts';
import type { FinalizerPolicyStatus } from '../../api/finalizer-policy.ts';
import { describeObject } from '../../kube/objects.ts';
import { pause } from '../../kube/time.ts';
import { DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { plainText } from '../../reporting/text.ts';
import type { ControllerContext } from '../context.ts';
import { patchStatus, statusOf } from './stored-policy.ts';
import { policyUidIn, type Targets, type Task } from './targets.ts';

/** Every replica watches the policies, so changes are gathered this long. Most tasks are over by then, unreported. */
const GATHER_MS = 500;

/** With the next, keeps a status under 25 KB however many objects wait. */
const MAX_LISTED = 10;

/** As much as an Event holds. */
const MAX_MESSAGE_LENGTH = 1_024;

/** Says in each policy's status how far its backfill is, and what its terminating objects wait for. */
export class Progress {
  readonly #context: ControllerContext;
  readonly #targets: Targets;
  readonly #queue: WorkQueue;
  readonly #notes = new Map<string, Pick<Task, 'uid' | 'job'> & { readonly message: string }>();

  constructor(context: ControllerContext, targets: Targets) {
    const { cluster, metrics, signal } = context;
    this.#context = context;
    this.#targets = targets;
    const reconcile = (uid: string): Promise<Outcome> => this.#write(uid);
    this.#queue = new WorkQueue({ ...context, name: 'finalizer-status', concurrency: 64, reconcile });
    targets.onPolicy((uid) => this.#queue.add(uid));
    targets.onTask((key, task) => {
      const noted = this.#notes.get(key);
      if (noted?.uid !== task?.uid || noted?.job !== task?.job) this.#notes.delete(key);
      this.#queue.add(policyUidIn(key));
    });
    // What we compare with may be older than our last write, so each new status is looked at again.
    cluster.rules.onChange((now) => {
      if (now && targets.active(now.identity.uid)) this.#queue.add(now.identity.uid);
    }, signal);
    metrics.observe({
      terminatingSince: () => {
        const waiting = targets.allTasks().filter(({ job }) => job === 'clean up');
        return new Map(waiting.map((task) => [task.uid, Date.parse(task.terminatingSince ?? '')])).values();
      },
    });
  }

  /** Records what keeps a task from being done, for as long as the task lasts. */
  note({ key, uid, job }: Task, message: string): void {
    if (this.#targets.task(key)?.uid !== uid) return;
    this.#notes.set(key, { uid, job, message });
    this.#queue.add(policyUidIn(key));
  }

  async #write(uid: string): Promise<Outcome> {
    const { cluster, signal } = this.#context;
    await pause(GATHER_MS, signal);
    const rule = cluster.rules.book().get(uid);
    const tasks = this.#targets.tasksOf(uid);
    if (rule?.type !== 'finalizer' || !tasks) return DONE;
    const { backfill, cleanup } = this.#report(tasks);
    const stored = statusOf(rule.object);
    if (canonicalJson([backfill, cleanup]) === canonicalJson([stored.backfill, stored.cleanup])) return DONE;
    await patchStatus(this.#context, rule, {
      backfill: { ...backfill, problems: backfill?.problems ?? null },
      cleanup: cleanup ?? null,
    });
    return DONE;
  }

  #report(tasks: readonly Task[]): Pick<FinalizerPolicyStatus, 'backfill' | 'cleanup'> {
    const nameOf = (task: Task): string => describeObject({ ...task.resource, ...task });
    const messageOn = (task: Task): string | undefined => this.#notes.get(task.key)?.message ?? task.doubt;
    const first = (chosen: readonly Task[]): Task[] => chosen.toSorted(oldestFirst).slice(0, MAX_LISTED);
    const troubled = tasks.filter((task) => task.job !== 'clean up' && messageOn(task));
    const problems = first(troubled).map((task) => brief(`${nameOf(task)}: ${messageOn(task)}`));
    const pending = tasks.filter(({ job }) => job === 'inject').length;
    const backfill = problems.length > 0 ? { pending, problems } : { pending };
    // One that has no note yet is being looked at, and most are released at that first look.
    const waiting = tasks.filter(({ job, key }) => job === 'clean up' && this.#notes.has(key));
    const oldest = first(waiting).map((task) => ({
      object: brief(nameOf(task)),
      since: task.terminatingSince ?? '',
      message: brief(messageOn(task) ?? ''),
    }));
    return waiting.length > 0 ? { backfill, cleanup: { terminating: waiting.length, oldest } } : { backfill };
  }
}

function oldestFirst(a: Task, b: Task): number {
  return `${a.terminatingSince} ${a.key}` < `${b.terminatingSince} ${b.key}` ? -1 : 1;
}

/** Cut between characters: the API server would replace half of one, and the status would then never compare equal. */
export function brief(message: string): string {
  const characters = Array.from(plainText(message));
  return characters.slice(0, MAX_MESSAGE_LENGTH).join('') + (characters.length > MAX_MESSAGE_LENGTH ? '...' : '');
}
