import Type, { type Static } from 'typebox';
import { flag, kindFields, statusFields, stringMap, validations } from './fields.ts';

const name = Type.String({ maxLength: 512, description: 'The name of the object. If given, it wins over a selector.' });
const namespace = Type.Optional(Type.String({ description: "The object's namespace. Default: the Usage's own." }));

const selectorFields = {
  matchLabels: Type.Optional(stringMap('Labels that the objects must have. Empty: every object of the kind.')),
  matchControllerRef: flag('Only objects that have the same controller owner as the Usage.'),
};

const REF = { description: 'One object, by name.' };
const SELECTOR = { description: 'Every object that matches, now or later.' };
const NEEDS_A_CHOICE = validations([
  'has(self.resourceRef) || has(self.resourceSelector)',
  'give a resourceRef or a resourceSelector',
]);
const OF = { description: 'The objects that are protected.', ...NEEDS_A_CHOICE };

const localFields = {
  ...kindFields,
  resourceRef: Type.Optional(Type.Object({ name }, REF)),
  resourceSelector: Type.Optional(Type.Object(selectorFields, SELECTOR)),
};

const commonFields = {
  by: Type.Optional(
    Type.Object(localFields, {
      description: 'The objects that need them. The Usage holds until the last is gone, and is then removed.',
      ...NEEDS_A_CHOICE,
    }),
  ),
  reason: Type.Optional(
    Type.String({ description: 'Shown in refusals. Without `by`, the Usage holds until deleted.' }),
  ),
  replayDeletion: flag('Queue a refused deletion for 24 hours and carry it out when the Usage ends.'),
  evictions: flag('For Pods: refuse evictions too, with 429.'),
};

const SPEC = 'What is in use, and by what or why.';
const BY_OR_REASON = ['has(self.by) || has(self.reason)', 'give spec.by or spec.reason'] as const;

export const UsageSpec = Type.Object(
  {
    of: Type.Object(
      {
        ...kindFields,
        resourceRef: Type.Optional(Type.Object({ name, namespace }, REF)),
        resourceSelector: Type.Optional(Type.Object({ ...selectorFields, namespace }, SELECTOR)),
      },
      OF,
    ),
    ...commonFields,
  },
  {
    description: SPEC,
    ...validations(BY_OR_REASON, [
      'has(self.by) || !((has(self.of.resourceRef) && has(self.of.resourceRef.__namespace__)) || ' +
        '(has(self.of.resourceSelector) && has(self.of.resourceSelector.__namespace__)))',
      'spec.of may name a namespace only if spec.by is given',
    ]),
  },
);
export type UsageSpec = Static<typeof UsageSpec>;

export const ClusterUsageSpec = Type.Object(
  { of: Type.Object(localFields, OF), ...commonFields },
  { description: SPEC, ...validations(BY_OR_REASON) },
);

const resolvedFields = {
  count: Type.Integer({ description: 'How many objects match.' }),
  names: Type.Array(Type.String(), { description: 'The first 20 of them by name; with matchControllerRef, 1,000.' }),
  seen: Type.Optional(
    Type.String({
      description: 'Set once this spec has matched an object. From then on, a `by` with no match ends the Usage.',
    }),
  ),
};

export const UsageStatus = Type.Object(
  {
    ...statusFields,
    details: Type.Optional(Type.String({ description: 'What uses what, or the reason.' })),
    of: Type.Optional(
      Type.Object(
        { ...kindFields, namespace, ...resolvedFields },
        { description: 'What spec.of currently resolves to.' },
      ),
    ),
    by: Type.Optional(Type.Object(resolvedFields, { description: 'What spec.by currently resolves to.' })),
  },
  { description: 'Written by Kubehold.' },
);
export type UsageStatus = Static<typeof UsageStatus>;
