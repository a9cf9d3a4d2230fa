import { append } from './maps.ts';
import type { LabelRequirement, LabelSelector } from './selector.ts';

/** A label on which the selector contradicts itself, so that it matches nothing. */
export function unsatisfiableKey(selector: LabelSelector | undefined): string | undefined {
  for (const [key, requirements] of requirementsByKey([selector])) {
    const operators = new Set(requirements.map(({ operator }) => operator));
    const isBothWays = operators.has('DoesNotExist') && (operators.has('Exists') || operators.has('In'));
    if (isBothWays || allowedValues(requirements)?.length === 0) return key;
  }
  return undefined;
}

/** The only values that the label can have where all these selectors match. Undefined if they list none. */
export function onlyValuesOf(key: string, selectors: readonly (LabelSelector | undefined)[]): string[] | undefined {
  return allowedValues(requirementsByKey(selectors).get(key) ?? []);
}

function allowedValues(requirements: readonly LabelRequirement[]): string[] | undefined {
  const first = requirements.find(({ operator }) => operator === 'In');
  if (!first) return undefined;
  let allowed = new Set(first.values);
  for (const { operator, values = [] } of requirements) {
    if (operator === 'In') allowed = new Set(values.filter((value) => allowed.has(value)));
    if (operator === 'NotIn') for (const value of values) allowed.delete(value);
  }
  return [...allowed].sort();
}

function requirementsByKey(selectors: readonly (LabelSelector | undefined)[]): Map<string, LabelRequirement[]> {
  const byKey = new Map<string, LabelRequirement[]>();
  const add = (requirement: LabelRequirement): void => append(byKey, requirement.key, requirement);
  for (const { matchLabels = {}, matchExpressions = [] } of selectors.map((selector) => selector ?? {})) {
    for (const [key, value] of Object.entries(matchLabels)) add({ key, operator: 'In', values: [value] });
    matchExpressions.forEach(add);
  }
  return byKey;
}
