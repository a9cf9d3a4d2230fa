import { DELETION_POLICIES, INSTALLATION_NAME, USAGES } from '../../api/names.ts';
import { hasCode, messageOf, unless } from '../../kube/errors.ts';
import { isSwitchedOff } from './installation.ts';
import { LEADERLESS, type Session } from './session.ts';

const EMERGENCY_SWITCH = `kubectl delete validatingwebhookconfiguration/${INSTALLATION_NAME} mutatingwebhookconfiguration/${INSTALLATION_NAME}`;

/**
 * Warns if the API server calls a webhook of Kubehold's that nothing answers. It asks by a dry run that creates a rule,
 * never by a DELETE, so a caller who may create neither a policy nor a Usage learns nothing.
 */
export async function warnOfDeadWebhook(session: Session): Promise<void> {
  const { installation, caveats } = session;
  if (isSwitchedOff(installation)) return;
  const problem = await createRuleInDryRun(session).then(
    () => undefined,
    (error: unknown) => {
      const [, name, cause] = /failed calling webhook "([^"]+\.kubehold\.io)": (.*)/s.exec(messageOf(error)) ?? [];
      if (name) return `nothing answers Kubehold's webhook ${name} (${cause}), so guarded deletions fail`;
      const isLeftOver = hasCode(error, 404) && !error.namesObject && installation.webhook === 'registered';
      return isLeftOver
        ? "Kubehold's webhooks are registered but its CRDs are gone, so guarded deletions may fail"
        : undefined;
    },
  );
  if (!problem) return;
  const command = session.forCopying(EMERGENCY_SWITCH);
  // One outage, one warning.
  const also = caveats.warnings.delete(LEADERLESS) ? ', and no replica leads to replay or clean up' : '';
  caveats.warnings.add(
    `${problem}${also}. Bring Kubehold back, or end all protection with the emergency switch: ${command}`,
  );
}

async function createRuleInDryRun({ client, namespace }: Session): Promise<unknown> {
  const name = `${INSTALLATION_NAME}-dry-run`;
  const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
  const policy = { metadata: { name }, spec: { target: kind, locked: true } };
  const usage = { metadata: { namespace, name }, spec: { of: { ...kind, resourceRef: { name } }, reason: name } };
  const created = await unless([403], client.create(DELETION_POLICIES, policy, { dryRun: true }));
  return created ?? client.create(USAGES, usage, { dryRun: true });
}
