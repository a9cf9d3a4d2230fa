import { fieldText } from '../../../api/validation.ts';
import { versionOf, type Kind } from '../../../kube/objects.ts';
import { builtInKindsBeside } from '../../../manifests/built-in-kinds.ts';
import type { Catalog } from '../../../manifests/catalog.ts';
import { problemAt, type Manifests, type Problem, type RuleInFile } from '../../../manifests/load.ts';
import { cautionsAbout, flawsOf, ignoredPaths, type Surroundings } from '../../../policy/flaws.ts';
import { needsOf } from '../../../policy/needs.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { isWildcard } from '../../../policy/target-set.ts';
import { schemaIn } from '../../../views/schema-reader.ts';
import type { Caveats } from '../../terminal/output.ts';

export function surroundingsIn(catalog: Catalog, excludedNamespaces: ReadonlySet<string>): Surroundings {
  return {
    excludedNamespaces,
    resource: (kind) => catalog.resource(kind),
    schema(kind) {
      const crd = catalog.crd(kind);
      return crd && schemaIn(crd, versionOf(kind.apiVersion));
    },
  };
}

/** What the server would report in the rules' statuses, as far as `around` tells. Each is there once, by its line. */
export function problemsIn(loaded: Manifests, around: Surroundings, caveats: Caveats): Map<string, Problem> {
  const { conflicts } = new RuleBook(loaded.rules.map(({ rule }) => rule));
  const problems = [...loaded.problems];
  for (const found of loaded.rules) {
    problems.push(...mistypedKinds(found, loaded.catalog, caveats));
    const rival = conflicts.get(found.rule.identity.uid);
    if (rival) problems.push(problemAt(found, ['spec', 'finalizer'], `${rival.title} claims the same finalizer`));
    problems.push(...flawsOf(found.rule, around).map(({ field, message }) => problemAt(found, field, message)));
    warnOfPaths(found, around, caveats);
  }
  return new Map(problems.map((problem) => [`${problem.place}: ${problem.message}`, problem]));
}

function mistypedKinds(found: RuleInFile, catalog: Catalog, { warnings }: Caveats): Problem[] {
  return needsOf(found.rule).flatMap(({ kind, field }) => {
    const nearest = !isWildcard(kind) && catalog.nearest(kind);
    if (!nearest) return [];
    const at = [...field, 'kind'];
    const slip = `${kind.kind}; did you mean ${nearest}?`;
    if (builtInKindsBeside(kind).length > 0)
      return problemAt(found, at, `${fieldText(field)}: ${kind.apiVersion} has no ${slip}`);
    // The files need not have every CRD of the group.
    warnings.add(`${found.document.locate(at)}: no CRD here defines ${slip}`);
    return [];
  });
}

function warnOfPaths({ rule, document }: RuleInFile, around: Surroundings, { warnings }: Caveats): void {
  // Each kind with a Pod spec would get one for dataSourceRef, whose namespace takes a feature gate.
  const schema = (kind: Kind): ReturnType<typeof schemaIn> =>
    builtInKindsBeside(kind).length > 0 ? undefined : around.schema?.(kind);
  for (const { field, message } of [...ignoredPaths(rule, around), ...cautionsAbout(rule, { ...around, schema })]) {
    warnings.add(`${document.locate(field)}: ${message}`);
  }
}
