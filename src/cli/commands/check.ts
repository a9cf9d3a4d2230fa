import { Option } from 'commander';
import { fieldText } from '../../api/validation.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import { groupOf, kindKey, versionOf, type Kind } from '../../kube/objects.ts';
import { builtInKindsBeside } from '../../manifests/built-in-kinds.ts';
import type { Catalog } from '../../manifests/catalog.ts';
import type { Document } from '../../manifests/documents.ts';
import { loadManifests, problemAt, type Problem, type RuleInFile } from '../../manifests/load.ts';
import { cautionsAbout, flawsOf, ignoredPaths, type Surroundings } from '../../policy/flaws.ts';
import { needsOf } from '../../policy/needs.ts';
import { RuleBook } from '../../policy/rule-book.ts';
import { isWildcard } from '../../policy/target-set.ts';
import { counted } from '../../reporting/text.ts';
import { FileView } from '../../views/file-view.ts';
import { schemaIn } from '../../views/schema-reader.ts';
import { snapshotOf } from '../../views/snapshot.ts';
import {
  connectionOptions,
  excludeOption,
  filesOption,
  namespaceOption,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { Examiner } from '../session/examiner.ts';
import { HoldGraph } from '../session/hold-graph.ts';
import { boundariesOf } from '../session/installation.ts';
import { openSession } from '../session/session.ts';
import { distinctHolds, forestLines, graphData } from '../terminal/hold-report.ts';
import { readManifests } from '../terminal/input.ts';
import { reference } from '../terminal/names.ts';
import { noCaveats, paragraphs, printAnswer, type Caveats, type Exit, type Line } from '../terminal/output.ts';
import { liveSurroundings, tryLive } from './check/live.ts';

interface CheckFlags extends ClusterFlags, OutputFlags {
  readonly filename: readonly string[];
  readonly objects?: readonly string[];
  readonly live?: boolean;
}

export const syntax: Syntax = {
  options: [
    filesOption('policies and Usages').makeOptionMandatory(),
    new Option('--objects <path...>', 'also show which of these objects would be held, and by what'),
    new Option('--live', 'also show what they would hold in the cluster now, and which paths match nothing').conflicts(
      'objects',
    ),
    namespaceOption('for objects that name none (default: default); with --live, look only there'),
    ...connectionOptions(),
    excludeOption('default: kube-system,kube-node-lease'),
    outputOption(),
  ],
  examples: [
    'kubectl hold check -f policies/',
    'kubectl hold check -f policies/ --live',
    'helm template ./shop | kubectl hold check -f policies/ --objects -',
  ],
};

export async function run(flags: CheckFlags): Promise<Exit> {
  const { policies, objects } = await readBoth(flags);
  // The cluster's own rules play no part.
  const session = flags.live ? await openSession(flags, { withRules: false }) : undefined;
  const { excludedNamespaces } = boundariesOf(flags, session?.installation);
  const caveats = session?.caveats ?? noCaveats();
  const loaded = loadManifests([...new Set([...policies, ...objects])], session?.namespace ?? flags.namespace);
  const { catalog, rules } = loaded;
  for (const warning of loaded.warnings) caveats.warnings.add(warning);
  const book = new RuleBook(rules.map(({ rule }) => rule));
  const offline = surroundingsIn(catalog, excludedNamespaces);
  const around = session ? await liveSurroundings(session, rules, offline) : offline;
  const problems = [...loaded.problems, ...rules.flatMap((each) => problemsOf(each, book, catalog, around, caveats))];
  const distinct = [...new Map(problems.map((problem) => [`${problem.place}: ${problem.message}`, problem]))];
  const data = {
    valid: problems.length === 0,
    rules: rules.map(({ rule }) => reference(rule.identity)),
    problems: distinct.map(([, problem]) => problem),
  };
  const summary: Line = data.valid
    ? { text: `${counted(rules.length, 'policy or Usage is', 'policies and Usages are')} valid.`, tone: 'good' }
    : { text: `${counted(distinct.length, 'problem')}.`, tone: 'bad' };
  if (session && data.valid) {
    const live = await tryLive(session, rules, flags.namespace);
    return printAnswer(flags, caveats, { data: { ...data, ...live.data }, text: [summary, ...live.text], isNo: false });
  }
  if (!flags.objects || !data.valid) {
    return printAnswer(flags, caveats, {
      data: { ...data, holds: null },
      text: [...distinct.map(([line]) => line), summary],
      isNo: !data.valid,
    });
  }

  const asked = new Set(objects);
  const others = loaded.objects.filter(({ document }) => asked.has(document));
  if (objects.length === 0) throw new Error(`there is no object in ${flags.objects.join(', ')}`);
  const involved = new Map(book.all.flatMap(needsOf).map(({ kind }) => [kindKey(kind), kind]));
  for (const { document } of others) vetKind(document, involved, catalog, caveats);
  const view = new FileView([...others.map(({ object }) => object), ...book.all.map((rule) => rule.object)]);
  const examiner = new Examiner(snapshotOf(boundariesOf(flags), book, view), caveats, 'files');
  const graph = await HoldGraph.within(examiner, undefined);
  const held = new Set(distinctHolds(graph).flatMap((hold) => (examiner.refuses(hold) ? [hold.on.uid] : [])));
  const total = `${caveats.notChecked.size > 0 ? 'At least ' : ''}${held.size} of ${counted(others.length, 'object')}`;
  const text = paragraphs([summary, `${total} would be held.`], forestLines(graph));
  return printAnswer(flags, caveats, { data: { ...data, holds: graphData(graph) }, text: text, isNo: false });
}

/** An object with a mistyped kind would meet no rule, and so pass as one that neither holds nor is held. */
function vetKind(
  document: Document,
  involved: ReadonlyMap<string, Kind>,
  catalog: Catalog,
  { warnings }: Caveats,
): void {
  const { object } = document;
  if (catalog.resource(object) || involved.has(kindKey(object))) return;
  const neighbours = [...involved.values()].filter(
    ({ apiVersion }) => groupOf(apiVersion) === groupOf(object.apiVersion),
  );
  const nearest = nearestName(
    object.kind.normalize('NFKC'),
    neighbours.map(({ kind }) => kind),
  );
  if (!nearest) return;
  const slip = `${document.locate(['kind'])}: no rule names the kind ${object.kind}; did you mean ${nearest}?`;
  if (builtInKindsBeside(object).length > 0) throw new Error(slip);
  warnings.add(slip);
}

/** Standard input can be read only once, and may be given for both. */
async function readBoth({ filename, objects = [] }: CheckFlags): Promise<Record<'policies' | 'objects', Document[]>> {
  const policies = await readManifests(filename);
  if (!filename.includes('-') || !objects.includes('-')) return { policies, objects: await readManifests(objects) };
  const piped = policies.filter(({ file }) => file === '<stdin>');
  return { policies, objects: [...piped, ...(await readManifests(objects.filter((path) => path !== '-')))] };
}

function surroundingsIn(catalog: Catalog, excludedNamespaces: ReadonlySet<string>): Surroundings {
  return {
    excludedNamespaces,
    resource: (kind) => catalog.resource(kind),
    schema(kind) {
      const crd = catalog.crd(kind);
      return crd && schemaIn(crd, versionOf(kind.apiVersion));
    },
  };
}

/** What the server would report in the rule's status, as far as `around` tells. */
function problemsOf(
  found: RuleInFile,
  book: RuleBook,
  catalog: Catalog,
  around: Surroundings,
  { warnings }: Caveats,
): Problem[] {
  const { rule } = found;
  const problems: Problem[] = [];
  for (const { kind, field } of needsOf(rule).filter((need) => !isWildcard(need.kind))) {
    const report = (problem: string): unknown =>
      problems.push(problemAt(found, [...field, 'kind'], `${fieldText(field)}: ${problem}`));
    const nearest = catalog.nearest(kind);
    if (nearest && builtInKindsBeside(kind).length > 0) {
      report(`${kind.apiVersion} has no ${kind.kind}; did you mean ${nearest}?`);
    } else if (nearest) {
      // The files need not have every CRD of the group.
      warnings.add(
        `${found.document.locate([...field, 'kind'])}: no CRD here defines ${kind.kind}; did you mean ${nearest}?`,
      );
    }
  }
  const rival = book.conflicts.get(rule.identity.uid);
  if (rival) problems.push(problemAt(found, ['spec', 'finalizer'], `${rival.title} claims the same finalizer`));
  problems.push(...flawsOf(rule, around).map(({ field, message }) => problemAt(found, field, message)));
  // Each kind with a Pod spec would get one for dataSourceRef, whose namespace takes a feature gate.
  const schema = (kind: Kind): ReturnType<typeof schemaIn> =>
    builtInKindsBeside(kind).length > 0 ? undefined : around.schema?.(kind);
  for (const { field, message } of [...ignoredPaths(rule, around), ...cautionsAbout(rule, { ...around, schema })]) {
    warnings.add(`${found.document.locate(field)}: ${message}`);
  }
  return problems;
}
