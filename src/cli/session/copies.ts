import pMap from 'p-map';
import { formatDuration } from '../../api/duration.ts';
import { isBuiltIn } from '../../archive/restore/manifest.ts';
import { planCopy } from '../../decisions/copy-plan.ts';
import { isContainer } from '../../holds/containment.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { titleOf } from '../terminal/names.ts';
import type { Examiner } from './examiner.ts';
import { AT_ONCE } from './inventory.ts';

/** That a deletion would leave a copy. */
export interface Copied {
  readonly policies: readonly string[];
  readonly keep: string;
}

/** Null if no ArchivePolicy that is in force would copy the object at its own review. */
export async function copyOf(examiner: Examiner, object: KubeObject): Promise<Copied | null> {
  const what = `whether ${titleOf(object)} would be archived`;
  const plan = await examiner.attempt(what, planCopy(examiner.snapshot, { object, whole: false }));
  const inForce = plan?.rules.filter(({ enforcedTargets }) => enforcedTargets?.length) ?? [];
  if (!plan || inForce.length === 0) return null;
  return { policies: inForce.map(({ identity }) => identity.name), keep: formatDuration(plan.keepMs) };
}

export function describeCopy({ policies, keep }: Copied): string {
  return `Once it is deleted, a copy is kept for ${keep} (ArchivePolicy ${policies.join(', ')}).`;
}

/** An object in a preview, with the namespace or CRD that takes it along. */
interface Going {
  readonly object: KubeObject;
  readonly parent: Going | undefined;
}

/** Those that would leave a copy, by their own review or by that of their namespace or CRD. */
export async function archivedAmong<T extends Going>(examiner: Examiner, going: readonly T[]): Promise<Set<T>> {
  const copies = await pMap(going, ({ object }) => copyOf(examiner, object), { concurrency: AT_ONCE });
  const own = new Set<Going>(going.filter((_, index) => copies[index]));
  const goesWithCopy = ({ object, parent }: Going): boolean =>
    parent !== undefined &&
    !isBuiltIn(object) &&
    ((own.has(parent) && isContainer(parent.object)) || goesWithCopy({ object, parent: parent.parent }));
  return new Set(going.filter((each) => own.has(each) || goesWithCopy(each)));
}
