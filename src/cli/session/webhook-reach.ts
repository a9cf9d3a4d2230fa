import { INSTALLATION_NAME } from '../../api/names.ts';
import type { Cluster } from '../../decisions/decision.ts';
import type { Hold } from '../../holds/hold.ts';
import { isAllowed, type Action } from '../../kube/access.ts';
import type { KubeClient } from '../../kube/client.ts';
import { unless } from '../../kube/errors.ts';
import { getOrInsert } from '../../kube/maps.ts';
import { groupOf, kindKey, type Kind, type KubeObject } from '../../kube/objects.ts';
import { CRDS } from '../../kube/resources.ts';
import { userNamed } from '../../policy/subjects.ts';
import { selectorsMatch } from '../../views/snapshot.ts';
import type { View } from '../../views/view.ts';
import type { Caveats } from '../terminal/output.ts';
import type { Installation } from './installation.ts';

/** Undefined if the caller may not ask that. */
export type KubeholdMay = (action: Action) => Promise<boolean | undefined>;

export function rightsOfKubehold(client: KubeClient, namespace: string): KubeholdMay {
  const user = userNamed(`system:serviceaccount:${namespace}:${INSTALLATION_NAME}`);
  const answers = new Map<string, Promise<boolean | undefined>>();
  return (action) => getOrInsert(answers, JSON.stringify(action), () => unless([403], isAllowed(client, action, user)));
}

/** The webhook finds the hold of a rule that is not in force if it is called at all, and may read what the caller did. */
export function webhookReach(
  view: View,
  installation: Installation,
  kubeholdMay: KubeholdMay,
  { notChecked }: Caveats,
): NonNullable<Cluster['webhookFinds']> {
  const mayList = async (kind: Kind): Promise<boolean | undefined> => {
    const resource = await view.resource(kind, { metadataOnly: true });
    return !resource || kubeholdMay({ verb: 'list', resource });
  };
  return async (hold, { object }) => {
    if (hold.rule.enforced) return true;
    const answers = await Promise.all([isCalledFor(view, installation, object), ...kindsRead(hold).map(mayList)]);
    if (answers.includes(false)) return false;
    if (answers.includes(undefined)) notChecked.add(`whether ${hold.rule.title}, which is not in force, would refuse`);
    return answers.every(Boolean);
  };
}

function kindsRead({ rule, holder, on, contained }: Hold): Kind[] {
  const holders = rule.type === 'usage' ? rule.by : holder;
  return [...(holders ? [holders] : []), ...(contained ? [on] : [])];
}

async function isCalledFor(view: View, installation: Installation, object: KubeObject): Promise<boolean | undefined> {
  if (installation.webhook === 'unreadable') return undefined;
  const { plural = '' } = (await view.resource(object, { metadataOnly: true })) ?? {};
  for (const { rules, namespaceSelector, objectSelector: selector, condition } of installation.enforcing) {
    const isListed = rules.some(
      ({ operations, apiGroups, resources }) =>
        operations.includes('DELETE') && apiGroups.includes(groupOf(object.apiVersion)) && resources.includes(plural),
    );
    // The webhook for the CRDs of guarded kinds names them in its condition.
    const namesOthers =
      kindKey(object) === kindKey(CRDS) &&
      condition?.includes(' in [') &&
      !condition.includes(`"${object.metadata.name}"`);
    if (isListed && !namesOthers && (await selectorsMatch(view, { selector, namespaceSelector }, object))) return true;
  }
  return false;
}
