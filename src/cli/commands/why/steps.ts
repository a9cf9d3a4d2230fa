import { judgeRecord } from '../../../decisions/record-validity.ts';
import type { Hold } from '../../../holds/hold.ts';
import { ORPHAN_FINALIZER } from '../../../holds/waiting.ts';
import { controllerOf, describeObject, isTerminating, kindKey, type Identity } from '../../../kube/objects.ts';
import { shellWord } from '../../../reporting/text.ts';
import type { HoldGraph, Node } from '../../session/hold-graph.ts';
import type { Session } from '../../session/session.ts';
import type { Termination } from '../../session/termination.ts';

export interface Step {
  readonly command: string;
  /** What to know before running it. */
  readonly note: string | null;
  /** The data that it is known to destroy. What a custom resource's controller does is not known. */
  readonly destroys: string | null;
}

const LOSSES = new Map([
  ['/PersistentVolumeClaim', 'takes its volume along, unless the reclaim policy is Retain'],
  ['/PersistentVolume', 'takes its storage along, unless the reclaim policy is Retain'],
  ['/Secret', 'may be the only copy of what is in it'],
  ['/ConfigMap', 'may be the only copy of what is in it'],
  ['/Namespace', 'takes everything in it along'],
  ['apiextensions.k8s.io/CustomResourceDefinition', 'takes every object of its kind along'],
  ['apps/StatefulSet', 'takes its claims along, if its retention policy says so'],
]);

/** A step that ends in the deletion of `object`. */
export function deleting(object: Identity, command: string, note: string | null = null): Step {
  const loss = LOSSES.get(kindKey(object));
  return { command, note, destroys: loss ? `${describeObject(object)} ${loss}` : null };
}

export function harmless(command: string, note: string | null = null): Step {
  return { command, note, destroys: null };
}

/** The commands that end every refusing hold on the node, holders first, and then delete it. */
export async function stepsToDelete({ kubectl, examiner }: Session, graph: HoldGraph, root: Node): Promise<Step[]> {
  const steps = new Map<string, Step>();
  const add = (step: Step): void => void steps.set(step.command, step);
  const override = (object: Identity, { holder }: Hold): void => {
    const note = `${describeObject(object)} ${holder ? 'is in a cycle' : 'is locked'}, so it takes an override.`;
    add(deleting(object, kubectl('hold override', object, '--reason TEXT'), note));
  };
  const done = new Set<string>();
  const path = new Set<string>();

  const remove = async ({ identity, object, holds }: Node): Promise<void> => {
    if (done.has(identity.uid)) return;
    done.add(identity.uid);
    path.add(identity.uid);
    const refusing = holds.filter((hold) => examiner.refuses(hold));
    const isEndless = ({ holder }: Hold): boolean => !holder || path.has(holder.uid);
    for (const hold of refusing) {
      if (hold.holder && !isEndless(hold)) await remove(graph.node(hold.holder));
      else if (hold.contained) override(hold.on, hold);
    }
    const endless = refusing.find((hold) => !hold.contained && isEndless(hold));
    path.delete(identity.uid);

    if (endless) return override(identity, endless);
    const record =
      object && (await judgeRecord(examiner.snapshot, { object, whole: false }, undefined).catch(() => {}));
    if (record?.is === 'valid' || (object && isTerminating(object))) {
      return add(deleting(identity, kubectl('wait --for=delete', identity)));
    }
    const controller = object && controllerOf(object);
    const note =
      controller &&
      `${controller.kind} ${controller.name} controls ${describeObject(identity)}, and may make it again.`;
    add(deleting(identity, kubectl('delete', identity), note));
  };
  await remove(root);
  return [...steps.values()];
}

export function stepsToFinish({ kubectl }: Session, { object, finalizers, remaining }: Termination): Step[] {
  const blockers = [
    ...finalizers.flatMap(({ objects }) => objects.map((awaited) => awaited.object)),
    ...remaining.filter(({ since, heldBy }) => since !== null || heldBy.length > 0).map((each) => each.object),
  ];
  // Releasing is the last resort, so it is offered only where there is nothing else to look into.
  if (blockers.length > 0) return blockers.map((blocker) => harmless(kubectl('hold why', blocker)));
  return finalizers.map(({ name }) => {
    const note = `Releasing ${name} skips its cleanup. Do so only if its owner will not come back.`;
    const step = deleting(object, kubectl('hold release', object, shellWord(`--finalizer=${name}`)), note);
    const destroys = `${describeObject(object)} takes along what it owns, which was to be kept`;
    return name === ORPHAN_FINALIZER ? { ...step, destroys } : step;
  });
}
