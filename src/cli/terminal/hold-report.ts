import { queuedRecord } from '../../api/record.ts';
import { allowsReplay, denies, rulesOf, type Hold } from '../../holds/hold.ts';
import { describeObject } from '../../kube/objects.ts';
import { describeHold } from '../../reporting/holds.ts';
import type { Examiner } from '../session/examiner.ts';
import type { HoldGraph, Node } from '../session/hold-graph.ts';
import { treeLines, type Branch } from './layout.ts';
import { reference } from './names.ts';
import { paragraphs, type Line } from './output.ts';

/** How `-o json|yaml` gives a hold. */
export function holdData(examiner: Examiner, hold: Hold): object {
  const { on, holder, via, rule } = hold;
  return {
    object: reference(on),
    holder: holder ? reference(holder) : null,
    via: via || null,
    rule: reference(rule.identity),
    reason: rule.reason ?? null,
    enforcement: rule.enforcement,
    inForce: examiner.isInForce(rule),
    refuses: examiner.refuses(hold),
    replay: allowsReplay(hold),
  };
}

/** A hold inside a Namespace or a CRD can be found twice: from the container, and from the object itself. */
export function distinctHolds(graph: HoldGraph): Hold[] {
  const holds = graph.nodes().flatMap((node) => node.holds);
  return [
    ...new Map(holds.map((hold) => [`${hold.on.uid} ${describeHold({ ...hold, contained: false })}`, hold])).values(),
  ];
}

export function graphData(graph: HoldGraph): object[] {
  return distinctHolds(graph).map((hold) => ({ ...holdData(graph.examiner, hold), cycle: graph.isInCycle(hold) }));
}

/** Why the hold does not refuse, if it does not. */
export function leniencyOf(examiner: Examiner, hold: Hold): string | undefined {
  const { rule } = hold;
  if (examiner.refuses(hold)) return undefined;
  if (!examiner.isInForce(rule)) return 'rule not in force';
  if (examiner.exempts(hold)) return 'you are exempt';
  if (rule.enforcement === 'Restore') return 'Restore';
  return denies(rule) ? 'overridden' : `${rule.enforcement} only`;
}

export function holdText(examiner: Examiner, hold: Hold, ...more: (string | false | undefined)[]): string {
  const tags = [leniencyOf(examiner, hold), ...more].filter(Boolean);
  return `${hold.owned ? 'owns' : hold.contained ? 'contains' : 'held by'} ${describeHold(hold)}${tags.map((tag) => ` [${tag}]`).join('')}`;
}

/** What holds the node, as branches. An object in `shown` has had its own holds drawn, and they are not repeated. */
export function holdBranches(graph: HoldGraph, node: Node, shown = new Set<string>()): Branch[] {
  shown.add(node.identity.uid);
  return node.holds.map((hold) => {
    const holder = hold.holder && graph.node(hold.holder);
    const isRepeat = holder && holder.holds.length > 0 && shown.has(holder.identity.uid);
    const text = holdText(
      graph.examiner,
      hold,
      holder?.object && queuedRecord(holder.object) && 'deletion queued',
      graph.isInCycle(hold) ? 'cycle' : isRepeat && 'see above',
    );
    return { text, children: holder && !isRepeat ? holdBranches(graph, holder, shown) : [] };
  });
}

/** A tree for each held object that is not in another's tree. */
export function forestLines(graph: HoldGraph): Line[] {
  const held = graph.nodes().filter(({ holds }) => holds.length > 0);
  const holders = new Set(held.flatMap(({ holds }) => holds.map(({ holder }) => holder?.uid)));
  const shown = new Set<string>();
  // What is left after those that hold nothing is in a cycle, or behind one.
  const trees = [...held.filter(({ identity }) => !holders.has(identity.uid)), ...held].map((node) =>
    shown.has(node.identity.uid)
      ? []
      : treeLines({ text: describeObject(node.identity), children: holdBranches(graph, node, shown) }),
  );
  return paragraphs(...trees);
}

export function reasonLines(graph: HoldGraph): string[] {
  return rulesOf(distinctHolds(graph)).flatMap(({ title, reason }) => (reason ? [`${title} says: ${reason}`] : []));
}
