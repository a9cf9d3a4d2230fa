import { FROZEN_ANNOTATION } from '../../api/names.ts';
import { freezeAnnotation, freezeOn } from '../../decisions/freeze.ts';
import { currentUser } from '../../kube/access.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import { changeOptions, clusterOptions, reasonOption, type ChangeFlags, type Syntax } from '../flags.ts';
import { openSession } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { EXIT, print, printText, section, type Exit } from '../terminal/output.ts';

interface FreezeFlags extends ChangeFlags {
  readonly reason: string;
}

export const syntax: Syntax = {
  options: [reasonOption('why, shown in every refusal'), ...changeOptions(), ...clusterOptions('has no effect')],
  examples: ["kubectl hold freeze --reason 'the pruner has an empty source'"],
};

export async function run(flags: FreezeFlags): Promise<Exit> {
  const { client, examiner, caveats, forCopying } = await openSession(flags);
  const { ownNamespace: name, rules } = examiner.snapshot;
  const namespace = await client.get(NAMESPACES, { name }, { metadataOnly: true });
  if (!namespace) throw new Error(`there is no namespace ${name}; name Kubehold's with --kubehold-namespace`);
  const earlier = freezeOn(namespace);
  if (earlier !== undefined) {
    print([`Deletions are frozen already: ${earlier}`]);
    return EXIT.fine;
  }
  const refused = rules
    .ofType('budget')
    .filter(({ enforcement }) => enforcement === 'Deny')
    .map(({ title, targets }) => `${targets.map(({ kind }) => kind).join(', ')} (${title})`);
  if (refused.length === 0) caveats.warnings.add("no DeletionBudget denies, so nobody else's deletions are stopped.");
  printText(
    caveats,
    ["A freeze pauses Kubehold's replays, teardowns and cleanups, and the archive's expiry."],
    section('It refuses the deletion of these, to all but exempt subjects:', refused),
  );
  return withConsent(client, flags, 'Freeze deletions?', async () => {
    const annotations = {
      [FROZEN_ANNOTATION]: freezeAnnotation((await currentUser(client)).username, flags.reason, Date.now()),
    };
    await client.mergePatch(NAMESPACES, { name }, { metadata: { annotations } });
    print([`Deletions are frozen. To end that: ${forCopying('kubectl hold resume')}`]);
    return EXIT.fine;
  });
}
