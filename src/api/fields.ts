import Type, { type Static, type TUnsafe } from 'typebox';
import { DURATION_PATTERN } from './duration.ts';

/** Fields that several kinds share. The length limits also keep the CRDs' CEL rules within their cost budget. */

export function oneOf<const T extends string>(values: readonly T[], description: string): TUnsafe<T> {
  return Type.Unsafe<T>({ type: 'string', enum: values, description });
}

/** One of these values. Left out, it is the first unless another is given. */
export function choice<const T extends string>(
  values: readonly T[],
  description: string,
  byDefault = values[0],
): Type.TOptional<TUnsafe<T>> {
  // `kubectl explain` does not show a schema's default.
  const explained = `${description} Default: ${byDefault}.`;
  return Type.Optional(Type.Unsafe<T>({ type: 'string', enum: values, description: explained, default: byDefault }));
}

export function flag(description: string): Type.TOptional<Type.TBoolean> {
  return Type.Optional(Type.Boolean({ description }));
}

export function stringMap(description: string): TUnsafe<Record<string, string>> {
  return Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: { type: 'string' }, description });
}

export function duration(description: string): Type.TString {
  return Type.String({ pattern: DURATION_PATTERN, maxLength: 32, description });
}

export function expression(description: string): Type.TString {
  return Type.String({ minLength: 1, description });
}

/** Checked by the API server itself, so they hold even while the webhook is off. */
export function validations(...rules: readonly (readonly [rule: string, message: string])[]): Record<string, unknown> {
  return { 'x-kubernetes-validations': rules.map(([rule, message]) => ({ rule, message })) };
}

const selectorFields = {
  matchLabels: Type.Optional(stringMap('Labels that must all be present with these values.')),
  matchExpressions: Type.Optional(
    Type.Array(
      Type.Object({
        key: Type.String({ description: 'The label key.' }),
        operator: oneOf(['In', 'NotIn', 'Exists', 'DoesNotExist'], 'How the label relates to the values.'),
        values: Type.Optional(Type.Array(Type.String(), { description: 'For In and NotIn.' })),
      }),
      { description: 'Requirements that must all be met.' },
    ),
  ),
};

export function selector(description: string): Type.TOptional<Type.TObject<typeof selectorFields>> {
  return Type.Optional(Type.Object(selectorFields, { description }));
}

export const kindFields = {
  apiVersion: Type.String({
    pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$',
    maxLength: 320,
    description: 'Group and version, such as apps/v1. Fields are read in this version.',
  }),
  kind: Type.String({
    pattern: '^[A-Za-z][-A-Za-z0-9]*$',
    maxLength: 63,
    description: 'The kind, such as Deployment.',
  }),
};

export const selectionFields = {
  ...kindFields,
  selector: selector('Only objects with these labels.'),
  when: Type.Optional(expression('Only objects for which this CEL expression over `object` is true.')),
};

export const Condition = Type.Object({
  type: Type.String({ description: 'What the condition is about.' }),
  status: oneOf(['True', 'False', 'Unknown'], 'Whether it is met.'),
  reason: Type.String({ description: 'The cause, in one word.' }),
  message: Type.String({ description: 'The cause and, if there is one, the fix.' }),
  observedGeneration: Type.Integer({ description: 'The generation that this was judged for.' }),
  lastTransitionTime: Type.String({ format: 'date-time', description: 'When the status last changed.' }),
});
export type Condition = Static<typeof Condition>;

export const Enforced = Type.Object(
  {
    ...kindFields,
    plural: Type.String({ description: 'The resource that is registered.' }),
    namespaced: Type.Boolean({ description: 'Whether that resource is namespaced.' }),
    selector: selector('The object selector that is registered.'),
    namespaceSelector: selector('The namespace selector that is registered.'),
  },
  {
    description:
      'What was last put in force. If the rule can no longer be evaluated, this stays registered and ' +
      'deletions of these objects are answered with 503.',
  },
);
export type Enforced = Static<typeof Enforced>;

export const statusFields = {
  observedGeneration: Type.Optional(Type.Integer({ description: 'The generation that this status describes.' })),
  conditions: Type.Optional(
    Type.Array(Condition, {
      description: 'Ready=True at the current generation means that the next request meets this rule.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
  ),
  enforced: Type.Optional(Enforced),
  barrier: Type.Optional(
    Type.String({
      maxLength: 64,
      description: 'A mark by which Kubehold learns that its watch is current. Ignore it.',
    }),
  ),
  enforcedTargets: Type.Optional(
    Type.Array(Enforced, {
      description: 'Instead of enforced, for several targets or "*": each resource by its name.',
    }),
  ),
};

export const RuleStatus = Type.Object(statusFields, { description: 'Written by Kubehold.' });
export type RuleStatus = Static<typeof RuleStatus>;
