import { getOrInsert } from '../../kube/maps.ts';
import { describeObject, type Identity } from '../../kube/objects.ts';
import { plainText } from '../../reporting/text.ts';
import type { HoldGraph } from '../session/hold-graph.ts';
import { distinctHolds, leniencyOf } from './hold-report.ts';

/** An arrow from the holder to what it holds. */
interface Edge {
  readonly from: string;
  readonly to: string;
  readonly label: string;
  readonly refuses: boolean;
  readonly inCycle: boolean;
}

export function mermaidLines(graph: HoldGraph): string[] {
  const { nodes, edges } = drawingOf(graph);
  const cycles = edges.flatMap(({ inCycle }, index) => (inCycle ? [index] : []));
  return [
    'flowchart LR',
    ...nodes.map(({ id, label }) => `  ${id}[${mermaidText(label)}]`),
    ...edges.map(
      ({ from, to, label, refuses }) => `  ${from} ${refuses ? '-->' : '-.->'}|${mermaidText(label)}| ${to}`,
    ),
    ...(cycles.length > 0 ? [`  linkStyle ${cycles.join()} stroke:red`] : []),
  ];
}

export function dotLines(graph: HoldGraph): string[] {
  const { nodes, edges } = drawingOf(graph);
  return [
    'digraph holds {',
    '  rankdir=LR;',
    '  node [shape=box];',
    ...nodes.map(({ id, label }) => `  ${id} [label=${dotText(label)}];`),
    ...edges.map(({ from, to, label, refuses, inCycle }) => {
      const style = `${refuses ? '' : ', style=dashed'}${inCycle ? ', color=red' : ''}`;
      return `  ${from} -> ${to} [label=${dotText(label)}${style}];`;
    }),
    '}',
  ];
}

/** Node IDs are made up, so that users' text appears only inside quotes. */
function drawingOf(graph: HoldGraph): { nodes: { id: string; label: string }[]; edges: Edge[] } {
  const nodes = new Map<string | undefined, { id: string; label: string }>();
  const idOf = (identity: Identity): string =>
    getOrInsert(nodes, identity.uid, () => ({ id: `n${nodes.size}`, label: describeObject(identity) })).id;
  const edges = distinctHolds(graph).map((hold) => {
    const { rule, holder, on, via } = hold;
    const inCycle = graph.isInCycle(hold);
    const how = holder ? [via, holder.uid !== rule.identity.uid && rule.title] : ['lock'];
    const label = [...how, leniencyOf(graph.examiner, hold), inCycle && 'cycle'].filter(Boolean).join(', ') || 'holds';
    return { from: idOf(holder ?? rule.identity), to: idOf(on), label, refuses: graph.examiner.refuses(hold), inCycle };
  });
  return { nodes: [...nodes.values()], edges };
}

/** Mermaid reads HTML, Markdown, icons and directives even inside quotes, so all but the plainest is an entity. */
function mermaidText(text: string): string {
  return `"${plainText(text).replace(/[^a-zA-Z0-9 ./,-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** Graphviz reads backslash escapes and HTML entities in a label. */
function dotText(text: string): string {
  return `"${plainText(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;')}"`;
}
