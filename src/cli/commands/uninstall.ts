import { FROZEN_ANNOTATION, INSTALLATION_NAME } from '../../api/names.ts';
import type { Stored } from '../../archive/format.ts';
import { readFreeze } from '../../decisions/freeze.ts';
import { unless } from '../../kube/errors.ts';
import { describeObject, isTerminating, type Resource } from '../../kube/objects.ts';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import { counted } from '../../reporting/text.ts';
import {
  changeOptions,
  connectionOptions,
  durationOption,
  excludeOption,
  namespaceOption,
  type ChangeFlags,
  type Syntax,
} from '../flags.ts';
import { boundariesOf } from '../session/installation.ts';
import type { Found } from '../session/inventory.ts';
import { openSession, type Session } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { abridged, treeLines, type Branch } from '../terminal/layout.ts';
import { titleOf } from '../terminal/names.ts';
import { EXIT, paragraphs, print, section, type Exit, type Line } from '../terminal/output.ts';
import { cancelPendingRestores, readArchiveContents, type ArchiveContents } from './uninstall/archive.ts';
import { findLeftovers, type Finalized, type Leftovers } from './uninstall/leftovers.ts';
import { excludedBy, readDeployments, requireServerIn, stopServer, type Deployment } from './uninstall/stop-server.ts';
import { sweep } from './uninstall/sweep.ts';

interface UninstallFlags extends ChangeFlags {
  readonly timeout: number;
}

const OWN = { name: INSTALLATION_NAME };

export const syntax: Syntax = {
  options: [
    namespaceOption('where Kubehold runs; default: learnt from the cluster, else kubehold-system'),
    durationOption('--timeout', 'how long to wait for the server to stop', '1m'),
    ...changeOptions(),
    ...connectionOptions(),
    excludeOption('default: learnt from the cluster'),
  ],
  examples: ['kubehold uninstall --dry-run'],
};

/**
 * The order is what keeps this from deleting anything. The server stops first, since a leader would replay a deletion
 * whose hold ends, and put finalizers back. Records go before finalizers, so that a later installation cannot find a
 * record whose Usage has gone.
 */
export async function run(flags: UninstallFlags): Promise<Exit> {
  const own = { ...flags, kubeholdNamespace: flags.namespace };
  const session = await openSession(own);
  const { client, installation } = session;
  if (flags.namespace && installation.namespace && flags.namespace !== installation.namespace) {
    throw new Error(`Kubehold runs in namespace ${installation.namespace}, not in ${flags.namespace}`);
  }
  const { ownNamespace } = session.examiner.snapshot;
  const deployments = await readDeployments(client, ownNamespace);
  if (deployments.length === 0 && !installation.namespace) await requireServerIn(client, ownNamespace);
  const excludedNamespaces = installation.excludedNamespaces ?? excludedBy(deployments);
  const boundaries = boundariesOf(own, { ...installation, excludedNamespaces });
  const configurations: Resource[] = [];
  for (const resource of [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS]) {
    // The rehearsal proves the right to delete them, without which stopping the server would block deletions.
    const exists = await client.get(resource, OWN, { metadataOnly: true });
    if (exists && (await client.delete(resource, OWN, { dryRun: ['All'] }))) configurations.push(resource);
  }
  const planned = await findLeftovers(session, boundaries);
  const archive = await readArchiveContents(session);
  const freeze = await unless([403], readFreeze(session.examiner.snapshot));
  print(
    paragraphs(
      planLines(deployments, configurations, planned, titlesOf(archive?.pending ?? [])),
      archiveLines(session, ownNamespace, archive),
      freeze === undefined ? [] : freezeLines(session, ownNamespace, freeze),
      section('Not checked:', [...session.caveats.notChecked]),
    ),
  );

  return withConsent(client, flags, 'Uninstall Kubehold?', async () => {
    await stopServer(client, ownNamespace, flags.timeout);
    print(['Kubehold has stopped.']);
    for (const resource of configurations) {
      await client.delete(resource, OWN);
      print([`Deleted ${resource.kind} ${OWN.name}.`]);
    }
    const problems = await sweep(session, boundaries);
    const lost =
      'These were deleted and will not come back by themselves. If they are needed, run kubectl hold restore:';
    print(section(lost, titlesOf(await cancelPendingRestores(session))));
    if (problems.length > 0) {
      const heading = 'Not finished. Mend this, or use an account with more rights, and run it again:';
      print(['', ...section(heading, problems)]);
      return EXIT.couldNotAnswer;
    }
    const limit = session.caveats.notChecked.size > 0 ? ' on the kinds that could be checked' : '';
    print([
      { text: `No record and no finalizer of Kubehold's is left${limit}.`, tone: 'good' },
      'Its CRDs, your policies and Usages, and its namespace remain; remove them with helm or kubectl.',
    ]);
    return EXIT.fine;
  });
}

function planLines(
  deployments: Deployment[],
  configurations: Resource[],
  leftovers: Leftovers,
  restores: string[],
): Line[] {
  const { records, claimed, intents, onTargets, onRules } = leftovers;
  const finalized = [...onTargets, ...onRules];
  const group = (text: string, items: string[]): Branch[] =>
    items.length > 0 ? [{ text, children: abridged(items.map((item) => ({ text: item }))) }] : [];
  const named = ({ object }: Found): string => titleOf(object);
  const carrying = ({ object, names }: Finalized): string => `${titleOf(object)}: ${names.join(', ')}`;
  const children = [
    { text: 'stop the server', children: deployments.map((object) => ({ text: `scale ${titleOf(object)} to 0` })) },
    ...configurations.map(({ kind }) => ({
      text: `delete ${kind} ${OWN.name}${kind === VALIDATING_WEBHOOKS.kind ? ', which also lifts the guard on its namespace and CRDs' : ''}`,
    })),
    ...group('drop the record of a queued deletion, and keep the object', [...records, ...intents].map(named)),
    ...group('take the claims of Sealed off', claimed.map(named)),
    ...group('cancel a pending restore, and keep the copy', restores),
    ...group('take its finalizers off', finalized.filter(({ object }) => !isTerminating(object)).map(carrying)),
    ...group(
      'take its finalizers off objects that are being deleted already, which lets them go with no further cleanup',
      finalized.filter(({ object }) => isTerminating(object)).map(carrying),
    ),
  ];
  return paragraphs(treeLines({ text: 'Uninstalling will, in this order:', children }), [
    'After that nothing is guarded. A controller that keeps retrying a refused deletion will then succeed.',
  ]);
}

function archiveLines({ forCopying }: Session, namespace: string, archive: ArchiveContents | undefined): string[] {
  const place = `in the Secrets of namespace ${namespace}`;
  if (!archive) return [`The archive, if there is one, stays ${place}, and goes with that namespace.`];
  if (archive.copies === 0) return [];
  const forgetAll = forCopying('kubectl hold forget --all -A', { kubeholdNamespace: namespace });
  return [
    `The archive stays: ${counted(archive.copies, 'copy', 'copies')}, ${place}. They can still be restored, and no longer expire.`,
    `Deleting that namespace drops them, and so does: ${forgetAll}`,
  ];
}

function freezeLines({ forCopying }: Session, namespace: string, freeze: string): string[] {
  return [
    `The freeze stays on namespace ${namespace}, and would apply to a new installation: ${freeze}`,
    `To end it: ${forCopying(`kubectl annotate namespace ${namespace} ${FROZEN_ANNOTATION}-`)}`,
  ];
}

function titlesOf(pending: readonly Stored[]): string[] {
  return pending.flatMap(({ index }) => index.entries.map(describeObject));
}
