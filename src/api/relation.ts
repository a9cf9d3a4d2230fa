import Type, { type Static } from 'typebox';
import { choice, expression, flag, oneOf, selectionFields, validations } from './fields.ts';

/** Several times what the largest preset needs; each relation can cost a LIST per deletion. */
export const MAX_RELATIONS = 64;
const MAX_PATHS = 128;

export const ReferenceDefaults = Type.Object(
  {
    group: Type.Optional(
      Type.String({
        pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$',
        maxLength: 253,
        description: 'The API group. Empty is the core group.',
      }),
    ),
    kind: Type.Optional(Type.String({ pattern: '^[A-Za-z][-A-Za-z0-9]*$', maxLength: 63, description: 'The kind.' })),
    namespace: Type.Optional(
      Type.String({
        pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$',
        maxLength: 63,
        description: "The namespace, in place of the referrer's own.",
      }),
    ),
  },
  { description: 'What a reference means when it leaves these out or empty. A plain name leaves out all of them.' },
);
export type ReferenceDefaults = Static<typeof ReferenceDefaults>;

const relationFields = {
  ...selectionFields,
  paths: Type.Optional(
    Type.Array(Type.String({ minLength: 1 }), {
      minItems: 1,
      maxItems: MAX_PATHS,
      description:
        'Where these objects keep their keys, as JSONPath without filters, such as spec.volumes[*].secret.secretName. ' +
        'A value is a string, or a reference: an object with a name.',
    }),
  ),
  expression: Type.Optional(expression('Instead of paths: CEL giving a string, a reference or a list of those.')),
  defaults: Type.Optional(ReferenceDefaults),
  targetPath: Type.Optional(Type.String({ minLength: 1, description: "The target's key. Default: metadata.name." })),
  targetExpression: Type.Optional(expression('Instead of targetPath: CEL over the target, which is `object`.')),
  scope: choice(
    ['Namespace', 'Cluster'],
    "Namespace: where both kinds are namespaced, only the target's namespace. Cluster: anywhere.",
  ),
};

export const ONE_WAY_TO_JOIN =
  'give exactly one of paths and expression, or instead one of selectorPath and targetSelectorPath';

const ONE_TARGET_KEY = [
  '!(has(self.targetPath) && has(self.targetExpression))',
  'give at most one of targetPath and targetExpression',
] as const;

export const RelationSpec = Type.Object(
  {
    ...relationFields,
    // These and `defaults` have no default, which would change the digests of stored specs.
    selectorPath: Type.Optional(
      Type.String({
        minLength: 1,
        description:
          'Instead of paths: where these objects have a label selector, as a map or a LabelSelector. ' +
          'Each holds the targets that it matches.',
      }),
    ),
    targetSelectorPath: Type.Optional(
      Type.String({
        minLength: 1,
        description: 'Instead of paths: where the target has a label selector. The objects that it matches hold it.',
      }),
    ),
    ifServed: flag(
      'The cluster need not serve this kind, in this version, or with all of these paths. ' +
        'What it does serve is read, and the policy is Ready if any path is left.',
    ),
    optional: flag(
      'These references may name a target that does not exist, even under Sealed. ' +
        'Without this, only one that says optional: true beside its name may, as in a Pod.',
    ),
  },
  validations(
    [
      '[has(self.paths), has(self.expression), has(self.selectorPath), has(self.targetSelectorPath)].exists_one(given, given)',
      ONE_WAY_TO_JOIN,
    ],
    ONE_TARGET_KEY,
  ),
);
export type RelationSpec = Static<typeof RelationSpec>;

/** It takes no selector: an empty one would have it delete everything. */
export const CleanupStepSpec = Type.Object(
  {
    ...relationFields,
    action: oneOf(['Delete', 'Wait'], 'Delete: delete them and wait until they are gone. Wait: only wait.'),
  },
  validations(['has(self.paths) != has(self.expression)', 'give exactly one of paths and expression'], ONE_TARGET_KEY),
);
