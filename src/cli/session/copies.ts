import { formatDuration } from '../../api/duration.ts';
import { planCopy } from '../../decisions/copy-plan.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { titleOf } from '../terminal/names.ts';
import type { Examiner } from './examiner.ts';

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
