import Type, { type Static } from 'typebox';
import { choice, duration, expression, flag, statusFields, validations } from './fields.ts';
import { CleanupStepSpec, MAX_RELATIONS } from './relation.ts';
import { TargetSpec } from './targets.ts';

/** A 253-character domain, a slash and a 63-character name. */
const MAX_FINALIZER_LENGTH = 317;

export const FinalizerPolicySpec = Type.Object(
  {
    target: TargetSpec,
    finalizer: Type.Optional(
      Type.String({ maxLength: MAX_FINALIZER_LENGTH, description: 'The finalizer to add, as domain/name.' }),
    ),
    finalizerExpression: Type.Optional(expression('Instead of finalizer: CEL over `object` giving the name.')),
    replaces: Type.Optional(
      Type.Array(Type.String({ minLength: 1, maxLength: MAX_FINALIZER_LENGTH }), {
        maxItems: 16,
        description: 'Legacy names: swapped on live objects, released together on terminating ones.',
      }),
    ),
    cleanup: Type.Optional(
      Type.Array(CleanupStepSpec, {
        minItems: 1,
        maxItems: MAX_RELATIONS,
        description:
          'Steps to finish, in order, before Kubehold releases the finalizer. ' +
          'Absent: Kubehold only adds it, and another controller releases it.',
      }),
    ),
    giveUpAfter: Type.Optional(duration('Release the finalizer this long after deletion began, done or not.')),
    retain: flag('Leave the finalizer on the objects when they stop matching or this policy is deleted.'),
    failurePolicy: choice(['Ignore', 'Fail'], 'What happens to a write when the finalizer cannot be added to it.'),
  },
  {
    description: 'Which objects get which finalizer, and what is cleaned up before it is released.',
    ...validations(
      ['has(self.finalizer) != has(self.finalizerExpression)', 'give exactly one of finalizer and finalizerExpression'],
      ["!has(self.finalizer) || self.finalizer.contains('/')", 'spec.finalizer must have the form domain/name'],
      [
        'self.target.kind == oldSelf.target.kind && ' +
          "(self.target.apiVersion.contains('/') ? oldSelf.target.apiVersion.startsWith(self.target.apiVersion.split('/')[0] + '/') " +
          ": !oldSelf.target.apiVersion.contains('/'))",
        "spec.target's group and kind are immutable: create another policy",
      ],
      [
        '!has(oldSelf.finalizer) || (has(self.finalizer) && self.finalizer == oldSelf.finalizer) || ' +
          '(has(self.replaces) && oldSelf.finalizer in self.replaces)',
        'spec.finalizer is immutable, unless the old name moves to spec.replaces',
      ],
      [
        '!has(oldSelf.finalizerExpression) || ' +
          '(has(self.finalizerExpression) && self.finalizerExpression == oldSelf.finalizerExpression)',
        'spec.finalizerExpression is immutable: create another policy',
      ],
    ),
  },
);
export type FinalizerPolicySpec = Static<typeof FinalizerPolicySpec>;

const Backfill = Type.Object(
  {
    pending: Type.Integer({ description: 'Live targets whose finalizer is still to be added or renamed.' }),
    problems: Type.Optional(
      Type.Array(Type.String(), { description: 'The first few objects that could not be judged or written, and why.' }),
    ),
  },
  { description: 'Progress in giving the finalizer to objects that the webhook did not see.' },
);

const Cleanup = Type.Object(
  {
    terminating: Type.Integer({ description: 'Terminating objects that wait for this cleanup.' }),
    oldest: Type.Array(
      Type.Object({
        object: Type.String({ description: 'Its kind, namespace and name.' }),
        since: Type.String({ format: 'date-time', description: 'When its deletion began.' }),
        message: Type.String({ description: 'What it waits for.' }),
      }),
      { description: 'Those that have waited longest. The others have Events.' },
    ),
  },
  { description: 'Absent while no object waits.' },
);

export const OwnNamespaceIntent = Type.Object(
  {
    target: Type.String({ description: 'The object whose cleanup this finishes.' }),
    signature: Type.String({ description: "Binds it to this policy, its spec and the namespace's UID." }),
  },
  { description: "Present while the deletion of Kubehold's own namespace is all that is left of a cleanup." },
);
export type OwnNamespaceIntent = Static<typeof OwnNamespaceIntent>;

export const FinalizerPolicyStatus = Type.Object(
  {
    ...statusFields,
    backfill: Type.Optional(Backfill),
    cleanup: Type.Optional(Cleanup),
    ownNamespace: Type.Optional(OwnNamespaceIntent),
    removal: Type.Optional(
      Type.String({ description: 'Why this deleted policy cannot yet take its finalizer off the objects.' }),
    ),
  },
  { description: 'Written by Kubehold.' },
);
export type FinalizerPolicyStatus = Static<typeof FinalizerPolicyStatus>;
