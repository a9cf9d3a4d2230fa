import { atField, type FieldPath } from '../api/validation.ts';
import { groupOf, isRecord, kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { selectorProblem, type LabelSelector } from '../kube/selector.ts';
import type { FieldedPath, Key, KeySource } from './keys.ts';
import { fieldNames, formatPath, parsePath, readPath } from './paths/path.ts';

const NEITHER = 'it is neither a map of strings nor a LabelSelector';

/** A field that has label selectors, each a plain map or a LabelSelector. */
export class SelectorField implements KeySource {
  readonly metadataOnly: boolean;
  readonly paths: readonly [FieldedPath];
  /** The API server drops an empty map and writes out an empty struct. A manifest has not been through that. */
  readonly #dropsEmpty: boolean;
  readonly #fillsAbsent: boolean;

  /** Throws a `FieldError`. */
  constructor(text: string, owner: Kind, field: FieldPath) {
    const path = atField(field, () => parsePath(text));
    const place = `${kindKey(owner)} ${formatPath(path.segments)}`;
    const isWorkload = ['', 'apps', 'batch'].includes(groupOf(owner.apiVersion));
    this.paths = [{ path, field, isSelector: true }];
    this.metadataOnly = fieldNames(path)[0] === 'metadata';
    this.#dropsEmpty = place === '/Service spec.selector' || (isWorkload && fieldNames(path).at(-1) === 'nodeSelector');
    this.#fillsAbsent = place === 'networking.k8s.io/NetworkPolicy spec.podSelector';
  }

  /** None if the field is absent or null. Throws a `FieldError` if one cannot be read. */
  selectors(object: KubeObject): LabelSelector[] {
    const [{ path, field }] = this.paths;
    return atField(field, () =>
      this.#values(object).map((value) => {
        const selector = asSelector(value);
        const problem = selector ? selectorProblem(selector) : NEITHER;
        if (!selector || problem) throw new Error(`${path.text} cannot be read as a label selector: ${problem}`);
        return selector;
      }),
    );
  }

  /** Says only where there is a selector, readable or not. */
  read(object: KubeObject): Key[] {
    return this.#values(object).map(() => ({ value: '', namespace: undefined, via: this.paths[0].path.text }));
  }

  #values(object: KubeObject): unknown[] {
    const values = readPath(this.paths[0].path, object)
      .flat()
      .filter((value) => value !== null && !(this.#dropsEmpty && isRecord(value) && Object.keys(value).length === 0));
    return values.length === 0 && this.#fillsAbsent ? [{}] : values;
  }
}

/** The values' types tell the two forms apart, since a plain map may well have the key `matchLabels`. */
function asSelector(value: unknown): LabelSelector | undefined {
  if (isStringMap(value)) return { matchLabels: value };
  if (!isRecord(value)) return undefined;
  const { matchLabels: labels, matchExpressions: expressions, ...unknown } = value;
  const [matchLabels, matchExpressions] = [labels ?? {}, expressions ?? []];
  const isWellFormed =
    isStringMap(matchLabels) && Array.isArray(matchExpressions) && matchExpressions.every(isRequirement);
  // A field that Kubernetes' LabelSelector lacks may select more than the rest does.
  return isWellFormed && Object.keys(unknown).length === 0 ? { matchLabels, matchExpressions } : undefined;
}

/** `selectorProblem` checks the operator. */
function isRequirement(value: unknown): boolean {
  if (!isRecord(value) || typeof value['key'] !== 'string') return false;
  const values = value['values'] ?? [];
  return Array.isArray(values) && values.every((each) => typeof each === 'string');
}

function isStringMap(value: unknown): value is Record<string, string> {
  return isRecord(value) && Object.values(value).every((each) => typeof each === 'string');
}
