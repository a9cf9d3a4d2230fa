import pMap from 'p-map';
import { isBuiltIn } from '../../../archive/restore/manifest.ts';
import { brakes } from '../../../decisions/budgets/answers.ts';
import type { Budgets } from '../../../decisions/decision.ts';
import { isContainer } from '../../../holds/containment.ts';
import type { Hold } from '../../../holds/hold.ts';
import type { Identity, KubeObject } from '../../../kube/objects.ts';
import { AfterView } from '../../../views/after-view.ts';
import type { View } from '../../../views/view.ts';
import { copyOf } from '../../session/copies.ts';
import type { Examiner } from '../../session/examiner.ts';
import { AT_ONCE } from '../../session/inventory.ts';

export type Cascade = 'background' | 'foreground' | 'orphan';
export type Cause = 'requested' | 'owner' | 'namespace' | 'crd' | 'cleanup' | 'usage' | 'queued' | 'resumed';

/** One object that somebody would try to delete. */
export interface Removal {
  readonly object: KubeObject;
  readonly cause: Cause;
  /** The removal that leads to this one. */
  readonly parent: Removal | undefined;
  readonly cascade: Cascade;
  state: 'held' | 'terminating' | 'gone';
  /** While it is held: by what. */
  holds: readonly Hold[];
  /** For a requested deletion: the holds that would refuse the request. */
  refusedBy: readonly Hold[];
  /** Whether that refusal would queue it. */
  isQueued?: boolean;
  /** Whether the client would wait for those holders instead, and try again. */
  isAwaited?: boolean;
  /** The holds under Restore that it would pass. In the end: those for which it would come back. */
  restoredFor: readonly Hold[];
  /** For a requested deletion: what the budgets would say, after the requests before it. */
  budgets?: Budgets;
  /** While it is terminating: what it waits for. */
  awaited: readonly Identity[];
  /** Other controllers' finalizers. Those controllers are supposed to do their job. */
  foreignFinalizers: readonly string[];
}

export function isBraked({ budgets }: Removal): boolean {
  return budgets?.answers.some(brakes) ?? false;
}

/** The removals so far, and the cluster as they would leave it. */
export class Removals {
  readonly view: AfterView;
  readonly #byUid = new Map<string, Removal>();

  constructor(view: View) {
    this.view = new AfterView(view);
  }

  get all(): Removal[] {
    return [...this.#byUid.values()];
  }

  get(uid: string): Removal | undefined {
    return this.#byUid.get(uid);
  }

  in(state: Removal['state']): Removal[] {
    return this.all.filter((removal) => removal.state === state);
  }

  isGone(uid = ''): boolean {
    return this.view.supposed.get(uid) === 'gone';
  }

  /** Undefined if the object has one already. */
  add(object: KubeObject, cause: Cause, parent?: Removal, cascade: Cascade = 'background'): Removal | undefined {
    if (this.#byUid.has(object.metadata.uid)) return undefined;
    const lists = { holds: [], refusedBy: [], restoredFor: [], awaited: [], foreignFinalizers: [] };
    const removal: Removal = { object, cause, parent, cascade, state: 'held', ...lists };
    this.#byUid.set(object.metadata.uid, removal);
    return removal;
  }
}

/** Those that would leave a copy, by their own review or by that of their namespace or CRD. */
export async function archivedAmong(examiner: Examiner, going: readonly Removal[]): Promise<Set<Removal>> {
  const copies = await pMap(going, ({ object }) => copyOf(examiner, object), { concurrency: AT_ONCE });
  const own = new Set(going.filter((_, index) => copies[index]));
  const isInCopy = (removal: Removal | undefined): boolean =>
    removal !== undefined && ((own.has(removal) && isContainer(removal.object)) || isInCopy(removal.parent));
  return new Set(going.filter((each) => own.has(each) || (!isBuiltIn(each.object) && isInCopy(each.parent))));
}
