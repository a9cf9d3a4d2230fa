import { Option } from 'commander';
import { USAGE_FINALIZER } from '../../api/names.ts';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../holds/waiting.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import { identityOf, isTerminating, type KubeObject } from '../../kube/objects.ts';
import { isNamespace, NAMESPACES } from '../../kube/resources.ts';
import { changeOptions, clusterOptions, objectArguments, type ChangeFlags, type Syntax } from '../flags.ts';
import { contentsOf } from '../session/contents.ts';
import {
  CLAIM_FINALIZER,
  CRD_FINALIZER,
  finalizerBranch,
  finalizersOf,
  type FinalizerReport,
} from '../session/finalizers.ts';
import { lookUp } from '../session/lookup.ts';
import { openSession, type Session } from '../session/session.ts';
import { NAMESPACE_FINALIZER, specFinalizersOf } from '../session/termination.ts';
import { withConsent } from '../terminal/consent.ts';
import { treeLines } from '../terminal/layout.ts';
import { titleOf } from '../terminal/names.ts';
import { EXIT, print, printText, type Exit } from '../terminal/output.ts';

interface ReleaseFlags extends ChangeFlags {
  readonly finalizer: string;
}

export const syntax: Syntax = {
  arguments: objectArguments(),
  options: [
    new Option('--finalizer <name>', 'the one to remove').makeOptionMandatory(),
    ...changeOptions(),
    ...clusterOptions(),
  ],
  examples: ['kubectl hold release pvc/data -n shop --finalizer example.com/backup'],
};

export async function run(flags: ReleaseFlags, words: readonly string[]): Promise<Exit> {
  const session = await openSession(flags);
  const { client, caveats } = session;
  const { resource, object } = await lookUp(session, words);
  const name = flags.finalizer;
  const title = titleOf(object);
  const inSpec = isNamespace(object) ? specFinalizersOf(await client.get(NAMESPACES, object.metadata)) : [];
  const all = [...(await finalizersOf(session, object)), ...inSpec];
  const names = all.map((each) => each.name);
  const chosen = all.find((each) => each.name === name);
  if (!chosen) {
    const nearest = nearestName(name, names);
    const fix = nearest ? `did you mean ${nearest}?` : `it has ${names.join(', ') || 'none'}`;
    throw new Error(`${title} has no finalizer ${name}; ${fix}`);
  }
  if (inSpec.includes(chosen) && !isTerminating(object)) {
    throw new Error(`${title} is not being deleted, and without ${name} it would never be emptied`);
  }

  const skipped = await withContents(session, object, chosen);
  const others = names.filter((other) => other !== name);
  const tree = treeLines({ text: title, children: [finalizerBranch(skipped)] });
  printText(caveats, tree, [consequence(skipped), outlook(object, others)]);
  return withConsent(client, flags, `Remove ${name} from ${title}?`, async () => {
    const stored = inSpec.includes(chosen)
      ? await finalizeNamespace(session, object, name)
      : await changeFinalizers(client, resource, object, { remove: [name] });
    // The answer to the write that deletes an object still shows the finalizer, so only a read can tell.
    const left = stored && (await client.get(resource, object.metadata, { metadataOnly: true }));
    const isThere = left?.metadata.uid === object.metadata.uid;
    if (isThere && left.metadata.finalizers?.includes(name)) {
      print([{ text: `${name} was put back on ${title} at once, by a webhook or a controller.`, tone: 'bad' }]);
      return EXIT.no;
    }
    print([`Removed ${name} from ${title}${isThere ? '' : ', which is now gone'}.`]);
    return EXIT.fine;
  });
}

async function withContents(session: Session, object: KubeObject, report: FinalizerReport): Promise<FinalizerReport> {
  if (![NAMESPACE_FINALIZER, CRD_FINALIZER, ORPHAN_FINALIZER].includes(report.name)) return report;
  const contents = await (report.name === ORPHAN_FINALIZER
    ? session.inventory.ownedBy(object)
    : contentsOf(session, object));
  return { ...report, objects: contents.map((each) => ({ object: identityOf(each.object), note: null })) };
}

const STAYS_IN_ETCD =
  'Releasing it skips that: whatever remains stays in etcd, and comes back if the name is used again.';

/** For the finalizers whose release does more than leave something behind. */
const CONSEQUENCES = new Map([
  [USAGE_FINALIZER, 'Once the Usage is gone it holds nothing, and a queued deletion may go ahead.'],
  [NAMESPACE_FINALIZER, STAYS_IN_ETCD],
  [CRD_FINALIZER, STAYS_IN_ETCD],
  [
    ORPHAN_FINALIZER,
    'Releasing it skips that: the garbage collector will DELETE what it still owns, which was to be kept.',
  ],
  [FOREGROUND_FINALIZER, 'Releasing it only ends the wait: the garbage collector still deletes what it owns.'],
  [CLAIM_FINALIZER, 'Releasing it skips that: the claim takes its volume along, unless the reclaim policy is Retain.'],
]);

function consequence({ name, objects }: FinalizerReport): string {
  const known = CONSEQUENCES.get(name);
  if (known) return known;
  const left =
    objects.length > 0 ? 'the objects above are left as they are' : 'whatever it would clean up is left behind';
  return `Releasing it skips that: ${left}.`;
}

function outlook(object: KubeObject, others: readonly string[]): string {
  if (!isTerminating(object)) return 'The object is not being deleted, so the finalizer may be put back.';
  return others.length > 0
    ? `The object will still wait for ${others.join(', ')}.`
    : 'It is the last finalizer, so the object will go for good.';
}

async function finalizeNamespace({ client }: Session, seen: KubeObject, name: string): Promise<KubeObject | undefined> {
  const namespace = await client.get(NAMESPACES, seen.metadata);
  if (namespace?.metadata.uid !== seen.metadata.uid) return undefined;
  const finalizers = specFinalizersOf(namespace).flatMap((each) => (each.name === name ? [] : [each.name]));
  return client.replace(NAMESPACES, { ...namespace, spec: { finalizers } }, { subresource: 'finalize' });
}
