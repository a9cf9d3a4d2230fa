import Type, { type Static } from 'typebox';
import { selectionFields, selector } from './fields.ts';

/** As a target's kind: every deletable kind of its API group. */
export const ANY_KIND = '*';

/** Three times what the preset `undo` needs, and `*` covers a whole group with one. */
const MAX_TARGETS = 64;

export const TargetSpec = Type.Object(
  { ...selectionFields, namespaceSelector: selector('Only objects in namespaces with these labels.') },
  { description: 'The objects that this policy applies to.' },
);
export type TargetSpec = Static<typeof TargetSpec>;

export const WideTargetSpec = Type.Object(
  {
    ...TargetSpec.properties,
    kind: Type.String({
      pattern: '^([A-Za-z][-A-Za-z0-9]*|\\*)$',
      maxLength: 63,
      description: 'The kind, such as Deployment, or "*" for every deletable kind of the API group, in any version.',
    }),
  },
  { description: 'The objects that this policy applies to.' },
);

export const TargetsSpec = Type.Array(WideTargetSpec, {
  minItems: 1,
  maxItems: MAX_TARGETS,
  description: 'It applies to an object that any of these selects.',
});
