import { fieldText } from '../../../api/validation.ts';
import { denies, rulesOf } from '../../../holds/hold.ts';
import { versionedKindKey } from '../../../kube/resources.ts';
import type { RuleInFile } from '../../../manifests/load.ts';
import type { Surroundings } from '../../../policy/flaws.ts';
import { needsOf } from '../../../policy/needs.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { isWildcard } from '../../../policy/target-set.ts';
import { counted } from '../../../reporting/text.ts';
import { SchemaReader } from '../../../views/schema-reader.ts';
import { snapshotOf } from '../../../views/snapshot.ts';
import { Examiner } from '../../session/examiner.ts';
import { HoldGraph } from '../../session/hold-graph.ts';
import { requireNamespace } from '../../session/lookup.ts';
import { describeScope, type Session } from '../../session/session.ts';
import { distinctHolds, forestLines, graphData } from '../../terminal/hold-report.ts';
import { MAX_LISTED, shortened, tableLines } from '../../terminal/layout.ts';
import { paragraphs, section, type Answer } from '../../terminal/output.ts';
import { withProgress } from '../../terminal/progress.ts';
import { unmatchedPaths } from './unmatched-paths.ts';

/** Two screenfuls. */
const MAX_TREE_LINES = 2 * MAX_LISTED;

/** What the cluster knows of the rules' kinds. Where it knows nothing, `offline` answers. */
export async function liveSurroundings(
  { client, caveats }: Session,
  rules: readonly RuleInFile[],
  offline: Surroundings,
): Promise<Surroundings> {
  const schemas = new SchemaReader(client);
  const kinds = new Map(
    rules.flatMap(({ rule }) => needsOf(rule).map(({ kind }) => [versionedKindKey(kind), kind] as const)),
  );
  const entries = [...kinds].map(async ([key, kind]) => {
    const resource = isWildcard(kind) ? undefined : await client.discovery.resolve(kind);
    // The paths are tried on the objects too, so a schema that may not be read is no gap.
    const schema = resource && (await schemas.schemaOf(resource).catch(() => undefined));
    return [key, { resource, schema }] as const;
  });
  const served = new Map(await Promise.all(entries));
  for (const { rule, document } of rules) {
    for (const { kind, field } of needsOf(rule)) {
      if (isWildcard(kind) || kind.ifServed || served.get(versionedKindKey(kind))?.resource) continue;
      const place = `${document.locate([...field, 'kind'])}: ${fieldText(field)}`;
      caveats.warnings.add(`${place}: the cluster does not serve ${kind.kind} in ${kind.apiVersion}.`);
    }
  }
  return {
    excludedNamespaces: offline.excludedNamespaces,
    resource: (kind) => offline.resource(kind) ?? served.get(versionedKindKey(kind))?.resource,
    schema: (kind) => offline.schema?.(kind) ?? served.get(versionedKindKey(kind))?.schema,
  };
}

/** What these rules alone would hold in the cluster, or in one namespace, and which of their paths find nothing. */
export async function tryLive(
  session: Session,
  rules: readonly RuleInFile[],
  namespace: string | undefined,
): Promise<Answer> {
  const { caveats, view } = session;
  await requireNamespace(session, namespace);
  const holding = rules.flatMap(({ rule }) => (rule.type === 'deletion' || rule.type === 'usage' ? [rule] : []));
  const examiner = new Examiner(snapshotOf(session.examiner.snapshot, new RuleBook(holding), view), caveats, 'files');
  const [graph, unmatched] = await withProgress(
    () => 'Reading the objects that the rules name',
    Promise.all([HoldGraph.within(examiner, namespace), unmatchedPaths(session, rules, namespace)]),
  );

  const holds = distinctHolds(graph);
  const countOf = (some: typeof holds): number => new Set(some.map(({ on }) => on.uid)).size;
  const held = countOf(holds.filter(({ rule }) => denies(rule)));
  const total = `${caveats.notChecked.size > 0 ? 'At least ' : ''}${counted(held, 'object')} ${describeScope(namespace)} would be held now.`;
  const reported = countOf(holds) - held;
  const rows = rulesOf(holds).map((rule) => [
    rule.title,
    rule.enforcement,
    String(countOf(holds.filter((hold) => hold.rule.identity.uid === rule.identity.uid))),
  ]);
  const trees = forestLines(graph);
  const misses = unmatched.map(
    ({ place, path, kind, objects }) =>
      `${place}: ${path}, ${objects > 0 ? `in ${counted(objects, `${kind} object`)}` : `as there is no ${kind} to read it in`}`,
  );
  const text = paragraphs(
    [total, ...(reported > 0 ? [`${reported} more would be, but for Warn or Audit.`] : [])],
    rows.length > 1 ? tableLines(['RULE', 'ENFORCEMENT', 'OBJECTS'], rows) : [],
    trees.length > MAX_TREE_LINES ? [...trees.slice(0, MAX_TREE_LINES), '... -o yaml has them all.'] : trees,
    section('Paths that match nothing:', shortened(misses, MAX_LISTED)),
  );
  return { data: { holds: graphData(graph), unmatched }, text };
}
