import { digestOf } from '../api/digest.ts';
import type { RelationSpec } from '../api/relation.ts';
import { FieldError, type FieldPath } from '../api/validation.ts';
import type { Kind } from '../kube/objects.ts';
import { matchesSelector, type LabelRequirement, type LabelSelector } from '../kube/selector.ts';
import type { Join } from './join.ts';
import type { KeySource } from './keys.ts';
import { linkKey, rarest, type Link, type Row } from './projection.ts';
import { SelectorField } from './selector-field.ts';

/** The key of whatever no one label can find. No label is written so. */
const ANY = '*';

const LABELS: KeySource = { metadataOnly: true, paths: [], read: () => [] };

/** Undefined for a relation by keys. Throws a `FieldError`. */
export function selectorJoinOf(spec: RelationSpec, target: Kind, at: FieldPath): Join | undefined {
  const { selectorPath, targetSelectorPath } = spec;
  const text = selectorPath ?? targetSelectorPath;
  if (text === undefined) return undefined;
  for (const name of ['targetPath', 'targetExpression', 'defaults'] as const) {
    if (spec[name] !== undefined)
      throw new FieldError([...at, name], 'is about keys, and a relation by selector has none');
  }
  return selectorPath === undefined
    ? selectedByTarget(new SelectorField(text, target, [...at, 'targetSelectorPath']), `the target's ${text}`)
    : selectingTarget(new SelectorField(text, spec, [...at, 'selectorPath']), text);
}

/** A row keeps its selectors and no labels. The target looks it up by each of its own labels. */
function selectingTarget(field: SelectorField, via: string): Join {
  return {
    theirKeys: field,
    targetKeys: LABELS,
    links: (other, scope) =>
      field.selectors(other).flatMap((parsed) => {
        const selector = { ...parsed, digest: digestOf(parsed).slice(0, 16) };
        return requiredLabels(parsed).flatMap((labels, requirement) =>
          labels.map((label) => ({ key: linkKey(scope, label), via, selector, requirement })),
        );
      }),
    search({ metadata: { labels } }, scopes) {
      const keys = keysIn(scopes, labelTexts(labels));
      const wanted = new Set(keys);
      const pick = ({ links }: Row): Link | undefined => {
        let tried: LabelSelector | undefined;
        for (const link of links) {
          if (link.selector === tried || !wanted.has(link.key)) continue;
          tried = link.selector;
          if (matchesSelector(tried, labels)) return link;
        }
        return undefined;
      };
      return { keys, pick };
    },
  };
}

/** A row keeps all its labels, as any target may select by any. The target looks it up by a label that it requires. */
function selectedByTarget(field: SelectorField, via: string): Join {
  return {
    theirKeys: LABELS,
    targetKeys: field,
    links: ({ metadata }, scope) => keysIn([scope], labelTexts(metadata.labels)).map((key) => ({ key, via })),
    search(target, scopes) {
      const selectors = field.selectors(target);
      const [first, second] = selectors;
      if (!first) return undefined;
      const choices = selectors.map((selector) => requiredLabels(selector).map((labels) => keysIn(scopes, labels)));
      const inScope = keysIn(scopes, [ANY]);
      const narrowest = second ? undefined : equalities(first).find(({ values }) => !values.includes(''));
      return {
        keys: [...new Set(choices.flat(2))],
        fewestKeys: (rowsWith) => choices.flatMap((groups) => rarest(groups, rowsWith)),
        narrowing: narrowest && { label: narrowest.key, values: narrowest.values },
        pick({ links: [own, ...others] }) {
          if (!own || !inScope.includes(own.key)) return undefined;
          const labels = Object.fromEntries(others.map(labelIn));
          return selectors.some((selector) => matchesSelector(selector, labels)) ? own : undefined;
        },
      };
    },
  };
}

/** `ANY` comes first. */
function labelTexts(labels: Readonly<Record<string, string>> | undefined): string[] {
  return [ANY, ...Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`)];
}

/** A namespace has no slash, and a label's key no equals sign. */
function labelIn({ key }: Link): [string, string] {
  const equals = key.indexOf('=');
  return [key.slice(key.indexOf('/') + 1, equals), key.slice(equals + 1)];
}

function keysIn(scopes: readonly string[], labels: readonly string[]): string[] {
  return scopes.flatMap((scope) => labels.map((label) => linkKey(scope, label)));
}

/** Whatever the selector matches has a label of each of these groups. There is at least one group. */
function requiredLabels(selector: LabelSelector): string[][] {
  const groups = equalities(selector).map(({ key, values }) => [...new Set(values)].map((value) => `${key}=${value}`));
  return groups.length > 0 ? groups : [[ANY]];
}

function equalities({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector): Required<Omit<LabelRequirement, 'operator'>>[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, values: [value] })),
    ...matchExpressions.flatMap(({ key, operator, values = [] }) => (operator === 'In' ? { key, values } : [])),
  ];
}
