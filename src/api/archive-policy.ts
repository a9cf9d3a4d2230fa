import Type, { type Static } from 'typebox';
import { choice, duration } from './fields.ts';
import { TargetsSpec } from './targets.ts';

export const DEFAULT_KEEP = '7d';

export const ArchivePolicySpec = Type.Object(
  {
    targets: TargetsSpec,
    keep: Type.Optional(
      Type.String({
        ...duration(`How long a copy is kept, unless the archive fills up first. Default: ${DEFAULT_KEEP}.`),
        default: DEFAULT_KEEP,
      }),
    ),
    failurePolicy: choice(
      ['Fail', 'Ignore'],
      'If no copy can be stored, or Kubehold is down. Ignore: the deletion passes, and is reported. Fail: it is refused.',
      'Ignore',
    ),
  },
  { description: 'Which objects are copied when they are deleted, and for how long.' },
);
export type ArchivePolicySpec = Static<typeof ArchivePolicySpec>;
