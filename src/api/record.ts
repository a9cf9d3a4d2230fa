import Type, { type Static } from 'typebox';

const RecordedOptions = Type.Object({
  propagationPolicy: Type.Optional(Type.String()),
  orphanDependents: Type.Optional(Type.Boolean()),
  gracePeriodSeconds: Type.Optional(Type.Number()),
});
export type RecordedOptions = Static<typeof RecordedOptions>;

/** A refused deletion that is queued, as the annotation holds it. */
export const DeletionRecord = Type.Object({
  v: Type.Literal(1),
  uid: Type.String(),
  user: Type.String(),
  at: Type.String(),
  expires: Type.String(),
  owners: Type.Array(Type.String()),
  rules: Type.Array(
    Type.Object({
      kind: Type.String(),
      namespace: Type.Optional(Type.String()),
      name: Type.String(),
      uid: Type.String(),
      /** Of the spec. Not the generation, which also rises when the rule's own deletion begins. */
      digest: Type.String(),
    }),
    { minItems: 1 },
  ),
  options: RecordedOptions,
  signature: Type.String(),
});
export type DeletionRecord = Static<typeof DeletionRecord>;
