import pMap from 'p-map';
import { messageOf } from '../../../kube/errors.ts';
import { getOrInsert } from '../../../kube/maps.ts';
import { qualifiedPlural, type Kind, type KubeObject, type Resource } from '../../../kube/objects.ts';
import { versionedKindKey } from '../../../kube/resources.ts';
import type { RuleInFile } from '../../../manifests/load.ts';
import { relationsOf } from '../../../policy/flaws.ts';
import type { FieldedPath, KeySource } from '../../../policy/keys.ts';
import { fieldNames } from '../../../policy/paths/path.ts';
import type { Selection } from '../../../policy/selection.ts';
import type { Session } from '../../session/session.ts';

/** Each has a page of whole objects in memory. */
const KINDS_AT_ONCE = 3;

/** A path that gives a key in none of the objects that it is read in. */
export interface UnmatchedPath {
  /** `file:line:column`. */
  readonly place: string;
  readonly rule: string;
  readonly path: string;
  readonly kind: string;
  /** How many it was read in. */
  readonly objects: number;
}

/** One side of a relation, and what has been seen of it so far. */
interface Trial {
  readonly found: RuleInFile;
  readonly selection: Selection;
  readonly keys: KeySource;
  readonly pointingAt: Kind;
  /** Where its objects are looked for. Undefined: everywhere. */
  readonly namespace: string | undefined;
  readonly unmatched: Set<FieldedPath>;
  objects: number;
}

/** The likeliest slips come first: those of a relation that finds nothing at all, in a kind that has objects. */
export async function unmatchedPaths(
  { client, view, caveats }: Session,
  rules: readonly RuleInFile[],
  namespace: string | undefined,
): Promise<UnmatchedPath[]> {
  const byKind = new Map<string, { resource: Resource; trials: Trial[] }>();
  for (const trial of rules.flatMap((rule) => trialsOf(rule, namespace))) {
    // A kind or a version that is not served has been warned of.
    const resource = await view.resource(trial.selection).catch(() => undefined);
    if (!resource) continue;
    getOrInsert(byKind, versionedKindKey(resource), () => ({ resource, trials: [] })).trials.push(trial);
  }
  const run = async ({ resource, trials }: { resource: Resource; trials: Trial[] }): Promise<Trial[]> => {
    const metadataOnly = trials.every(({ selection, keys }) => selection.metadataOnly && keys.metadataOnly);
    const scope = trials.every((trial) => trial.namespace) ? namespace : undefined;
    try {
      for await (const { items } of client.pages(resource, { namespace: scope, metadataOnly })) {
        for (const object of items) for (const trial of trials) attempt(trial, object);
        if (trials.every(({ unmatched }) => unmatched.size === 0)) break;
      }
      return trials;
    } catch (error) {
      caveats.notChecked.add(`the paths into ${qualifiedPlural(resource)}: ${messageOf(error)}`);
      return [];
    }
  };
  const tried = (await pMap(byKind.values(), run, { concurrency: KINDS_AT_ONCE })).flat();
  const rank = ({ objects, unmatched, keys }: Trial): number =>
    objects === 0 ? 2 : Number(unmatched.size < keys.paths.length);
  return tried
    .sort((a, b) => rank(a) - rank(b))
    .flatMap(({ found: { rule, document }, selection: { kind }, unmatched, objects }) =>
      [...unmatched].map(({ path, field }) => ({
        place: document.locate(field),
        rule: rule.title,
        path: path.text,
        kind,
        objects,
      })),
    );
}

function trialsOf(found: RuleInFile, scope: string | undefined): Trial[] {
  const { rule } = found;
  if (rule.type !== 'deletion' && rule.type !== 'finalizer') return [];
  const trial = (selection: Selection, keys: KeySource, pointingAt: Kind, namespace: string | undefined): Trial[] => {
    // Every object has a name, and a relation joins by the target's unless it says otherwise.
    const paths = keys.paths.filter(({ path }) => fieldNames(path).join('.') !== 'metadata.name');
    return paths.length > 0
      ? [{ found, selection, keys, pointingAt, namespace, unmatched: new Set(paths), objects: 0 }]
      : [];
  };
  return relationsOf(rule).flatMap(({ others, theirKeys, targetKeys, crossesNamespaces }) => [
    ...trial(others, theirKeys, rule.target, crossesNamespaces ? undefined : scope),
    ...trial(rule.target, targetKeys, others, scope),
  ]);
}

function attempt(trial: Trial, object: KubeObject): void {
  const { selection, keys, pointingAt, namespace, unmatched } = trial;
  if (namespace && (object.metadata.namespace ?? namespace) !== namespace) return;
  try {
    if (unmatched.size === 0 || !selection.matches(object)) return;
  } catch {
    // The search for holds reports a `when` that fails.
    return;
  }
  trial.objects++;
  const hits = new Set(keys.read(object, pointingAt).map(({ via }) => via));
  for (const each of unmatched) if (hits.has(each.path.text)) unmatched.delete(each);
}
