import { Option } from 'commander';
import { OVERRIDE_ANNOTATION } from '../../api/names.ts';
import { OVERRIDE_VERB, overrideAnnotation } from '../../decisions/override.ts';
import { restores } from '../../decisions/restoring.ts';
import { hasCode, messageOf, unless } from '../../kube/errors.ts';
import { describeObject, identityOf, isTerminating } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import { changeOptions, clusterOptions, objectArguments, type ChangeFlags, type Syntax } from '../flags.ts';
import { HoldGraph } from '../session/hold-graph.ts';
import { isSwitchedOff } from '../session/installation.ts';
import type { Found } from '../session/inventory.ts';
import { lookUp } from '../session/lookup.ts';
import { rulesNotToOverride } from '../session/override-rights.ts';
import { openSession, type Session } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { holdBranches, reasonLines } from '../terminal/hold-report.ts';
import { treeLines } from '../terminal/layout.ts';
import { EXIT, print, printText, type Exit } from '../terminal/output.ts';

interface OverrideFlags extends ChangeFlags {
  readonly reason: string;
}

export const syntax: Syntax = {
  arguments: objectArguments(),
  options: [
    new Option('--reason <text>', 'why, for the audit log').makeOptionMandatory(),
    ...changeOptions(),
    ...clusterOptions(),
  ],
  examples: ["kubectl hold override configmap/prices -n shop --reason 'replaced by prices-v2'"],
};

export async function run(flags: OverrideFlags, words: readonly string[]): Promise<Exit> {
  if (flags.reason.trim() === '') throw new Error('--reason may not be empty: it is what the audit log will say');
  const session = await openSession(flags);
  const { examiner, caveats } = session;
  const found = await lookUp(session, words);
  const identity = identityOf(found.object);
  const title = describeObject(identity);
  if (isTerminating(found.object)) {
    throw new Error(
      `${title} is being deleted already; see what it waits for: ${session.kubectl('hold why', identity)}`,
    );
  }
  const graph = await HoldGraph.around(examiner, [{ object: found.object, whole: false }]);
  const root = graph.node(identity);
  // Without the right on a policy under Restore, the deletion would go ahead and be undone.
  const refusing = root.holds.filter(
    (hold) => examiner.refuses(hold) || (restores(hold) && examiner.isInForce(hold.rule) && !examiner.exempts(hold)),
  );
  const tree = treeLines({ text: title, children: holdBranches(graph, root) });
  const none = caveats.notChecked.size > 0 ? `Cannot tell whether ${title} is held.` : `Nothing holds ${title}.`;
  printText(caveats, root.holds.length > 0 ? tree : [none], reasonLines(graph));

  const lacking = isSwitchedOff(session.installation) ? [] : await rulesNotToOverride(session, refusing);
  if (lacking.length > 0) {
    const text = `Nothing was changed: you need the RBAC verb "${OVERRIDE_VERB}" on ${lacking.join(', ')}.`;
    print(['', { text, tone: 'bad' }]);
    return EXIT.no;
  }
  const despite = refusing.length > 0 ? ` despite ${counted(refusing.length, 'hold')}` : '';
  return withConsent(session.client, flags, `Delete ${title}${despite}?`, () =>
    annotateAndDelete(session, found, flags.reason),
  );
}

async function annotateAndDelete(
  { client, kubectl }: Session,
  { resource, object }: Found,
  reason: string,
): Promise<Exit> {
  const identity = identityOf(object);
  const title = describeObject(identity);
  const annotate = (value: string | null): Promise<unknown> =>
    client.mergePatch(resource, identity, {
      metadata: { uid: identity.uid, annotations: { [OVERRIDE_ANNOTATION]: value } },
    });
  await annotate(overrideAnnotation(object, reason, Date.now()));
  const options = { propagationPolicy: 'Background', preconditions: { uid: identity.uid } };
  try {
    // Rehearsed first, because a real refusal could leave the deletion queued.
    await client.delete(resource, identity, { ...options, dryRun: ['All'] });
    await client.delete(resource, identity, options);
  } catch (error) {
    await unless([404, 422], annotate(null)).catch((cause: unknown) =>
      print([`The override could not be taken off, and lapses in five minutes: ${messageOf(cause)}`], process.stderr),
    );
    if (!hasCode(error, 400, 403, 409, 422)) throw error;
    const cause = /^The override was ignored: .*/m.exec(error.message)?.[0] ?? error.message;
    print([{ text: `${title} was not deleted. ${cause}`, tone: 'bad' }]);
    return EXIT.no;
  }
  const left = await client.get(resource, identity, { metadataOnly: true });
  const isGone = left?.metadata.uid !== identity.uid;
  print([isGone ? `${title} deleted.` : `${title} is being deleted. To follow it: ${kubectl('hold why', identity)}`]);
  return EXIT.fine;
}
