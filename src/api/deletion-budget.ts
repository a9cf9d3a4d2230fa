import Type, { type Static } from 'typebox';
import { choice, duration, statusFields } from './fields.ts';
import { subjects } from './subjects.ts';
import { TargetsSpec } from './targets.ts';

export const DeletionBudgetSpec = Type.Object(
  {
    targets: TargetsSpec,
    max: Type.Integer({
      minimum: 0,
      maximum: 2 ** 31 - 1,
      description: 'How many objects may be deleted in any span of `within`. The next deletion trips the budget.',
    }),
    within: duration('The span, from 1s to 366d.'),
    per: choice(['User', 'Cluster'], 'User: for each requester. Cluster: for all together.'),
    exempt: subjects('Those whose deletions are neither counted nor refused, even during a freeze.'),
    enforcement: choice(['Deny', 'Warn', 'Audit'], 'Deny refuses. Warn and Audit only count, to learn the right max.'),
    failurePolicy: choice(['Fail', 'Ignore'], 'What happens to a deletion that cannot be counted.'),
  },
  { description: 'How many of which objects may be deleted, in what time.' },
);

const user = Type.String({ description: "The requester's name, cut if it is very long." });

const Trip = Type.Object({
  user,
  at: Type.String({ format: 'date-time', description: 'When the deletion past max was refused.' }),
  account: Type.String({ description: 'What the ledger calls this requester; * stands for everybody.' }),
});
export type Trip = Static<typeof Trip>;

const Highest = Type.Object(
  {
    count: Type.Integer({ description: 'How many objects.' }),
    user,
    at: Type.String({ format: 'date-time', description: 'When that count was reached.' }),
  },
  { description: 'The most deletions that were counted in one span. Under Warn or Audit, the evidence for max.' },
);

export const DeletionBudgetStatus = Type.Object(
  {
    ...statusFields,
    trippedBy: Type.Optional(Type.String({ description: 'Who tripped the budget, in short. Absent: nobody.' })),
    tripped: Type.Optional(
      Type.Array(Trip, { description: 'The first 50 trips. Each lasts until `kubectl hold resume`.' }),
    ),
    highest: Type.Optional(Highest),
    frozen: Type.Optional(Type.String({ description: 'Who froze deletions, and why, while a freeze applies.' })),
    ledger: Type.Optional(Type.String({ description: "The counts and the trips, in Kubehold's own format." })),
  },
  { description: 'Written by Kubehold, and by `kubectl hold resume`.' },
);
export type DeletionBudgetStatus = Static<typeof DeletionBudgetStatus>;
