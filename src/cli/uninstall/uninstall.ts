import { INSTALLATION_NAME } from '../../api/names.ts';
import type { Boundaries } from '../../controllers/context.ts';
import { isLabelled } from '../../holds/record.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { describeObject, identityOf, isTerminating, type Resource } from '../../kube/objects.ts';
import { MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS } from '../../kube/resources.ts';
import { pause } from '../../kube/time.ts';
import { counted } from '../../reporting/text.ts';
import { boundariesOf } from '../cluster/installation.ts';
import { fewAtOnce, type Found } from '../cluster/inventory.ts';
import { openSession, type Session } from '../cluster/session.ts';
import type { ChangeFlags, ClusterFlags } from '../flags.ts';
import { removeRecord } from '../queue/cancel.ts';
import { withConsent } from '../terminal/consent.ts';
import { abridged, treeLines, type Branch } from '../terminal/layout.ts';
import { EXIT, paragraphs, print, section, type Exit, type Line } from '../terminal/output.ts';
import { findLeftovers, type Finalized, type Leftovers } from './leftovers.ts';
import { excludedBy, readDeployments, stopServer, type Deployment } from './stop-server.ts';

export interface UninstallFlags extends ClusterFlags, ChangeFlags {
  readonly timeout: number;
}

/** For a moment after its deletion an API server may still call a webhook, which can fail a write or undo it. */
const MAX_PASSES = 5;
const BETWEEN_PASSES_MS = 500;

const OWN = { name: INSTALLATION_NAME };

/**
 * The order is what keeps this from deleting anything. The server stops first, since a leader would replay a deletion
 * whose hold ends, and put finalizers back. Records go before finalizers, so that a later installation cannot find a
 * record whose Usage has gone.
 */
export async function uninstall(flags: UninstallFlags): Promise<Exit> {
  const session = await openSession(flags);
  const { client, installation } = session;
  if (flags.namespace && installation.namespace && flags.namespace !== installation.namespace) {
    throw new Error(`Kubehold runs in namespace ${installation.namespace}, not in ${flags.namespace}`);
  }
  const own = { ...flags, kubeholdNamespace: flags.namespace };
  const { ownNamespace } = boundariesOf(own, installation);
  const deployments = await readDeployments(client, ownNamespace);
  const excludedNamespaces = installation.excludedNamespaces ?? excludedBy(deployments);
  const boundaries = boundariesOf(own, { ...installation, excludedNamespaces });
  const configurations: Resource[] = [];
  for (const resource of [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS]) {
    // The rehearsal proves the right to delete them, without which stopping the server would block deletions.
    const exists = await client.get(resource, OWN, { metadataOnly: true });
    if (exists && (await client.delete(resource, OWN, { dryRun: ['All'] }))) configurations.push(resource);
  }
  const planned = await findLeftovers(session, boundaries);
  print(
    paragraphs(
      planLines(deployments, configurations, planned),
      section('Not checked:', [...session.caveats.notChecked]),
    ),
  );

  return withConsent(flags, `Uninstall Kubehold from ${client.connection.server.origin}?`, async () => {
    await stopServer(client, ownNamespace, flags.timeout);
    print(['Kubehold has stopped.']);
    for (const resource of configurations) {
      await client.delete(resource, OWN);
      print([`Deleted ${resource.kind} ${OWN.name}.`]);
    }
    const problems = await sweep(session, boundaries);
    if (problems.length > 0) {
      print([
        '',
        ...section('Not finished. Mend this, or use an account with more rights, and run it again:', problems),
      ]);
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

function planLines(deployments: Deployment[], configurations: Resource[], leftovers: Leftovers): Line[] {
  const { records, onTargets, onRules } = leftovers;
  const finalized = [...onTargets, ...onRules];
  const group = (text: string, children: Branch[]): Branch[] =>
    children.length > 0 ? [{ text, children: abridged(children) }] : [];
  const carrying = (each: Finalized): Branch => ({ text: `${titleOf(each)}: ${each.names.join(', ')}` });
  const children = [
    { text: 'stop the server', children: deployments.map((object) => ({ text: `scale ${titleOf({ object })} to 0` })) },
    ...configurations.map(({ kind }) => ({ text: `delete ${kind} ${OWN.name}` })),
    ...group(
      'drop the record of a queued deletion, and keep the object',
      records.map((each) => ({ text: titleOf(each) })),
    ),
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

/** Removes leftovers until a search finds none. Returns what stands in the way of that. */
async function sweep(session: Session, boundaries: Boundaries): Promise<string[]> {
  const { client } = session;
  const removed = { records: new Set<string>(), finalizers: new Set<string>() };
  const copies = new Set<string>();
  let problems: string[] = [];
  const each = <T extends Found>(
    all: readonly T[],
    done: Set<string>,
    remove: (one: T) => Promise<unknown>,
  ): Promise<void> =>
    fewAtOnce(all, async (one) => {
      try {
        await remove(one);
        done.add(one.object.metadata.uid);
      } catch (error) {
        // Without its label an annotation is inert. Controllers copy it to kinds that Kubehold may only read.
        const isCopy = done === removed.records && !isLabelled(one.object) && hasCode(error, 403);
        if (isCopy) copies.add(titleOf(one));
        else problems.push(`${titleOf(one)}: ${messageOf(error)}`);
      }
    });
  const release = ({ resource, object, names }: Finalized): Promise<unknown> =>
    changeFinalizers(client, resource, object, { remove: names });

  for (let pass = 1; ; pass++) {
    const { records: all, onTargets, onRules, unseen } = await findLeftovers(session, boundaries);
    const records = all.filter((one) => !copies.has(titleOf(one)));
    const left = [...records, ...onTargets, ...(unseen.length > 0 ? [] : onRules)];
    if (left.length === 0 || pass > MAX_PASSES) {
      const { records: dropped, finalizers } = removed;
      print([`Removed ${counted(dropped.size, 'record')}, and finalizers from ${counted(finalizers.size, 'object')}.`]);
      print(section('You may not remove these copies of a record, which have no effect:', [...copies]));
      if (left.length === 0) return [...unseen];
      return [
        ...unseen,
        ...(problems.length > 0 ? problems : left.map((one) => `${titleOf(one)}: it keeps coming back`)),
      ];
    }
    problems = [];
    await each(records, removed.records, (one) => removeRecord(client, one));
    await each(onTargets, removed.finalizers, release);
    // A rule that goes takes with it the knowledge of what is left to remove.
    if (problems.length + unseen.length === 0) await each(onRules, removed.finalizers, release);
    await pause(BETWEEN_PASSES_MS);
  }
}

function titleOf({ object }: Pick<Found, 'object'>): string {
  return describeObject(identityOf(object));
}
