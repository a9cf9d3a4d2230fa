import Type, { type Static } from 'typebox';
import { choice, duration, flag, kindFields, validations } from './fields.ts';
import { MAX_RELATIONS, RelationSpec } from './relation.ts';
import { subjects } from './subjects.ts';
import { WideTargetSpec } from './targets.ts';

/** More people than any rule of two or three needs. */
const MAX_APPROVALS = 10;

export const ONE_WAY_TO_HOLD = 'give either referencedBy or locked: true, or for CRDs untilEmpty: true';

export const DeletionPolicySpec = Type.Object(
  {
    target: WideTargetSpec,
    referencedBy: Type.Optional(
      Type.Array(RelationSpec, {
        minItems: 1,
        maxItems: MAX_RELATIONS,
        description: "The objects that hold a target: those with a key equal to the target's.",
      }),
    ),
    locked: flag('Instead of referencedBy: always hold the targets. A lock never replays. Only a lock may target "*".'),
    untilEmpty: flag('For CRD targets, instead of referencedBy: hold each while its kind has objects.'),
    owners: Type.Optional(
      Type.Array(Type.Object(kindFields), {
        maxItems: MAX_RELATIONS,
        description: 'Refuse to delete an object of these kinds if the garbage collector would then meet a hold.',
      }),
    ),
    approvals: Type.Optional(
      Type.Integer({
        minimum: 0,
        maximum: MAX_APPROVALS,
        description: 'An override counts only once this many other people have approved it.',
      }),
    ),
    reason: Type.Optional(Type.String({ maxLength: 1024, description: 'Shown in refusals.' })),
    replay: Type.Optional(
      Type.Object(
        {
          within: Type.Optional(duration('How long a refused deletion stays queued. Default: 24h.')),
          settle: Type.Optional(duration('How long the object must stay unheld before it is deleted. Default: 0s.')),
        },
        { description: 'Queue a refused deletion and carry it out once nothing holds the object. Absent: never.' },
      ),
    ),
    enforcement: choice(
      ['Deny', 'Restore', 'Warn', 'Audit'],
      'Deny refuses. Restore allows, and creates the object again if it is still needed. ' +
        'Warn and Audit allow, report and never queue.',
    ),
    restoreAfter: Type.Optional(
      duration('Under Restore: how long after a deletion to see whether the object is still needed. Default: 10s.'),
    ),
    waitForHolders: flag(
      'Under Deny: while every holder is leaving, answer 429, which makes the client wait and try again.',
    ),
    exempt: subjects("Whose deletions pass this policy. They are logged, and meet every other rule as anybody's do."),
    consistency: choice(
      ['Strict', 'Cached', 'Sealed'],
      'Strict asks the API server before it allows. Cached trusts the watches, and can miss a new referrer. ' +
        'Sealed is Strict, and also refuses a write that adds a reference to a missing or terminating target.',
    ),
    failurePolicy: choice(
      ['Fail', 'Ignore'],
      'What the API server does with a deletion when it cannot reach Kubehold.',
    ),
    evictions: flag('For Pod targets: refuse evictions too, with 429. These are never queued.'),
  },
  {
    description: 'Which objects are protected, and by what.',
    ...validations([
      '[has(self.referencedBy), has(self.locked) && self.locked, has(self.untilEmpty) && self.untilEmpty]' +
        '.exists_one(given, given)',
      ONE_WAY_TO_HOLD,
    ]),
  },
);
export type DeletionPolicySpec = Static<typeof DeletionPolicySpec>;
