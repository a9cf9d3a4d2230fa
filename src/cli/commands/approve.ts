import { formatDuration } from '../../api/duration.ts';
import { APPROVALS_ANNOTATION, APPROVE_ANNOTATION } from '../../api/names.ts';
import { APPROVAL_LIFETIME_MS } from '../../decisions/approvals.ts';
import { hasCode } from '../../kube/errors.ts';
import { describeObject, identityOf, type KubeObject } from '../../kube/objects.ts';
import { kubectlAddress } from '../../reporting/text.ts';
import {
  changeOptions,
  clusterOptions,
  objectArguments,
  reasonOption,
  type ChangeFlags,
  type Syntax,
} from '../flags.ts';
import { lookUp } from '../session/lookup.ts';
import { openSession } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { EXIT, print, type Exit } from '../terminal/output.ts';

interface ApproveFlags extends ChangeFlags {
  readonly reason: string;
}

export const syntax: Syntax = {
  arguments: objectArguments(),
  options: [reasonOption('why, for the audit log'), ...changeOptions(), ...clusterOptions()],
  examples: ["kubectl hold approve secret/root-ca -n pki --reason 'rotation checked, ticket 4711'"],
};

export function run(flags: ApproveFlags, words: readonly string[]): Promise<Exit> {
  return approve(flags, words).catch((error: unknown) => {
    if (!hasCode(error, 400, 403)) throw error;
    print([{ text: `Nothing was approved: ${error.message.replace(/^admission webhook .*?: /, '')}`, tone: 'bad' }]);
    return EXIT.no;
  });
}

/** The server does the judging, so an approver needs no right to read policies or holders. */
async function approve(flags: ApproveFlags, words: readonly string[]): Promise<Exit> {
  const session = await openSession(flags);
  const { resource, object } = await lookUp(session, words);
  const identity = identityOf(object);
  const title = describeObject(identity);
  const { uid } = identity;
  const ask = (dryRun: boolean): Promise<KubeObject> => {
    const annotations = { [APPROVE_ANNOTATION]: JSON.stringify({ uid, reason: flags.reason }) };
    return session.client.mergePatch(resource, identity, { metadata: { uid, annotations } }, { dryRun });
  };
  if (APPROVE_ANNOTATION in ((await ask(true)).metadata.annotations ?? {})) {
    print([{ text: `Nothing was approved: no policy that asks for approvals is in force for ${title}.`, tone: 'bad' }]);
    return EXIT.no;
  }
  const lifetime = formatDuration(APPROVAL_LIFETIME_MS);
  print([`For ${lifetime}, your approval counts towards anybody else's override of ${title}, which deletes it.`]);
  return withConsent(session.client, flags, `Approve the deletion of ${title}?`, async () => {
    const { annotations = {} } = (await ask(false)).metadata;
    if (APPROVE_ANNOTATION in annotations || !(APPROVALS_ANNOTATION in annotations))
      throw new Error('Kubehold did not sign the approval; see whether its policy is Ready');
    // Without the approver's own flags, which would have them delete it themselves.
    print([`Approved. The deleter runs: kubectl hold override ${kubectlAddress(identity)} --reason TEXT`]);
    return EXIT.fine;
  });
}
