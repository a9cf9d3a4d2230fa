import { sizeProblem } from '../api/limits.ts';
import { API_VERSION, GROUP, RULE_RESOURCES } from '../api/names.ts';
import type { FieldPath } from '../api/validation.ts';
import { nearestName } from '../kube/nearest-name.ts';
import { describeObject, identityOf, isNamespaceName, kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { compileRule, isRuleKind, type Rule } from '../policy/compile.ts';
import { needsOf } from '../policy/needs.ts';
import { Catalog } from './catalog.ts';
import type { Document } from './documents.ts';
import { asStored } from './stored.ts';

export interface Problem {
  /** `file:line:column`. */
  readonly place: string;
  readonly message: string;
  /** Set if a cluster would refuse the rule as a new one, but goes on enforcing one that it has. */
  readonly isUsable?: boolean;
}

export interface RuleInFile {
  readonly rule: Rule;
  readonly document: Document;
}

const TOP_FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

/** What a set of files would put in a cluster. */
export interface Manifests {
  readonly catalog: Catalog;
  /** The policies and Usages, broken ones too. Of two with one name the later wins, as with `kubectl apply`. */
  readonly rules: readonly RuleInFile[];
  /** Everything else. */
  readonly objects: readonly { readonly object: KubeObject; readonly document: Document }[];
  readonly problems: readonly Problem[];
  readonly warnings: readonly string[];
}

/** What to take a kind for that is not built in, has no CRD among the files, and none of whose objects names a namespace. */
export type AssumedScope = 'namespaced' | 'cluster-scoped';

/** The documents as `kubectl apply -n NAMESPACE` would store them. Throws if none is, or was meant to be, a rule. */
export function loadManifests(
  documents: readonly Document[],
  namespace = 'default',
  assumed: AssumedScope = 'namespaced',
): Manifests {
  const catalog = new Catalog(documents);
  const seenInNamespace = new Set(
    documents.flatMap(({ object }) => (object.metadata['namespace'] ? kindKey(object) : [])),
  );
  const isNamespaced = (kind: Kind): boolean =>
    catalog.resource(kind)?.namespaced ?? (assumed === 'namespaced' || seenInNamespace.has(kindKey(kind)));
  const rules = new Map<string, RuleInFile>();
  const objects: Manifests['objects'][number][] = [];
  const problems: Problem[] = [];
  const warnings: string[] = [];
  for (const document of documents) {
    const object = placed(document, isNamespaced(document.object), namespace);
    const home = object.metadata.namespace;
    if (home && !isNamespaceName(home)) {
      const place = document.locate(['metadata', 'namespace']);
      warnings.push(
        `${place}: ${JSON.stringify(home)} cannot be the name of a namespace, so a cluster would refuse this object.`,
      );
    }
    const slip = slipIn(document);
    if (slip) {
      const title = describeObject(identityOf(asStored(document)));
      problems.push({ place: document.locate([slip.field]), message: `${title}: ${slip.field}: ${slip.problem}` });
    } else if (isRuleKind(object)) {
      // What an exported policy had in force is that cluster's past, and says nothing about this spec.
      const rule = { ...compileRule(object), enforced: undefined };
      const earlier = rules.get(rule.title);
      if (earlier && earlier.rule.digest !== rule.digest) {
        warnings.push(`${earlier.document.locate([])}: ${rule.title} is replaced by ${document.locate([])}.`);
      }
      rules.set(rule.title, { rule, document });
      const error = rule.type === 'broken' ? rule.error : undefined;
      const tooLarge = sizeProblem(object.kind, object['spec']);
      if (error) problems.push(problemAt({ rule, document }, error.field, error.message));
      else if (tooLarge)
        problems.push({ ...problemAt({ rule, document }, tooLarge.field, tooLarge.message), isUsable: true });
    } else objects.push({ object, document });
  }
  if (rules.size + problems.length === 0) {
    throw new Error(`the input has no policy and no Usage: expected objects with apiVersion: ${API_VERSION}`);
  }
  const involved = new Set([...rules.values()].flatMap(({ rule }) => needsOf(rule).map(({ kind }) => kindKey(kind))));
  for (const { object, document } of objects) {
    if (involved.has(kindKey(object)) && !catalog.resource(object) && !document.object.metadata['namespace']) {
      const scope: AssumedScope = isNamespaced(object) ? 'namespaced' : 'cluster-scoped';
      warnings.push(`${object.kind} was taken to be ${scope}; add its CRD to the files if it is not.`);
    }
  }
  return { catalog, rules: [...rules.values()], objects, problems, warnings: [...new Set(warnings)] };
}

/** As `loadManifests`, but throws the first problem that makes a rule unusable. */
export function loadValidManifests(
  documents: readonly Document[],
  namespace?: string,
  assumed?: AssumedScope,
): Manifests {
  const manifests = loadManifests(documents, namespace, assumed);
  const problem = manifests.problems.find(({ isUsable }) => !isUsable);
  if (problem) throw new Error(`${problem.place}: ${problem.message}`);
  return manifests;
}

function placed({ object }: Document, isNamespaced: boolean, namespace: string): KubeObject {
  const home = isNamespaced ? object.metadata['namespace'] || namespace : undefined;
  return asStored({ object: { ...object, metadata: { ...object.metadata, namespace: home } } });
}

export function problemAt({ rule, document }: RuleInFile, field: FieldPath, message: string): Problem {
  return { place: document.locate(field), message: `${rule.title}: ${message}` };
}

/** A mistake outside `spec`, which would otherwise let a policy pass as some other object. */
function slipIn({ object }: Document): { field: string; problem: string } | undefined {
  const [group = ''] = object.apiVersion.split('/');
  const kinds = Object.keys(RULE_RESOURCES);
  const isOurs = group === GROUP || (kinds.includes(object.kind) && /kubehold/i.test(group));
  if (!isOurs && !(kinds.includes(object.kind) && nearestName(group, [GROUP]))) return undefined;
  if (object.apiVersion !== API_VERSION) return { field: 'apiVersion', problem: `must be ${API_VERSION}` };
  if (!kinds.includes(object.kind)) return { field: 'kind', problem: `unknown kind; ${choice(object.kind, kinds)}` };
  const unknown = Object.keys(object).find((field) => !TOP_FIELDS.includes(field));
  return unknown === undefined
    ? undefined
    : { field: unknown, problem: `unknown field; ${choice(unknown, TOP_FIELDS)}` };
}

function choice(given: string, known: readonly string[]): string {
  const nearest = nearestName(given, known);
  return nearest ? `did you mean ${nearest}?` : `there are ${known.join(', ')}`;
}
