import { nearestName } from '../../../kube/nearest-name.ts';
import { groupOf, kindKey, type Kind } from '../../../kube/objects.ts';
import { builtInKindsBeside } from '../../../manifests/built-in-kinds.ts';
import type { Catalog } from '../../../manifests/catalog.ts';
import type { Document } from '../../../manifests/documents.ts';
import type { Manifests } from '../../../manifests/load.ts';
import { needsOf } from '../../../policy/needs.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { counted } from '../../../reporting/text.ts';
import { FileView } from '../../../views/file-view.ts';
import { snapshotOf, type Boundaries } from '../../../views/snapshot.ts';
import { Examiner } from '../../session/examiner.ts';
import { HoldGraph } from '../../session/hold-graph.ts';
import { distinctHolds, forestLines, graphData } from '../../terminal/hold-report.ts';
import { paragraphs, type Answer, type Caveats } from '../../terminal/output.ts';

/** Which of the objects in `asked` the loaded rules would hold, and by what. */
export async function tryOnFiles(
  { rules, objects, catalog }: Manifests,
  asked: ReadonlySet<Document>,
  boundaries: Boundaries,
  caveats: Caveats,
): Promise<Answer> {
  const book = new RuleBook(rules.map(({ rule }) => rule));
  const others = objects.filter(({ document }) => asked.has(document));
  const involved = new Map(book.all.flatMap(needsOf).map(({ kind }) => [kindKey(kind), kind]));
  for (const { document } of others) vetKind(document, involved, catalog, caveats);
  const view = new FileView([...others, ...book.all].map(({ object }) => object));
  const examiner = new Examiner(snapshotOf(boundaries, book, view), caveats, 'files');
  const graph = await HoldGraph.within(examiner, undefined);
  const held = new Set(distinctHolds(graph).flatMap((hold) => (examiner.refuses(hold) ? [hold.on.uid] : [])));
  const total = `${caveats.notChecked.size > 0 ? 'At least ' : ''}${held.size} of ${counted(others.length, 'object')}`;
  return { data: { holds: graphData(graph) }, text: paragraphs([`${total} would be held.`], forestLines(graph)) };
}

/** An object with a mistyped kind would meet no rule, and so pass as one that neither holds nor is held. */
function vetKind(document: Document, involved: ReadonlyMap<string, Kind>, catalog: Catalog, caveats: Caveats): void {
  const { object } = document;
  if (catalog.resource(object) || involved.has(kindKey(object))) return;
  const group = groupOf(object.apiVersion);
  const neighbours = [...involved.values()].flatMap(({ apiVersion, kind }) =>
    groupOf(apiVersion) === group ? kind : [],
  );
  const nearest = nearestName(object.kind.normalize('NFKC'), neighbours);
  if (!nearest) return;
  const slip = `${document.locate(['kind'])}: no rule names the kind ${object.kind}; did you mean ${nearest}?`;
  if (builtInKindsBeside(object).length > 0) throw new Error(slip);
  caveats.warnings.add(slip);
}
