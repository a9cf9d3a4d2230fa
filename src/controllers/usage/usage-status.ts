import type { UsageStatus } from '../../api/usage.ts';
import type { Matches } from '../../holds/usage-holds.ts';
import { isTerminating } from '../../kube/objects.ts';
import type { Side, UsageRule } from '../../policy/usage-rule.ts';
import type { Readiness } from '../registration/readiness.ts';

/** Enough to recognise what a selector has chosen, and few enough that the status stays small. */
const NAMES_LISTED = 20;

/** At 253 characters a name, both sides still fit in one etcd value. */
const NAMES_REMEMBERED = 1_000;

/** A Usage's status, given that it can be evaluated and that its two sides resolve to these objects. */
export function describeUsage(
  usage: UsageRule,
  readiness: Readiness,
  targets: Matches,
  users: Matches,
): { readiness: Readiness; fields: UsageStatus } {
  const { of, by } = usage;
  const namespace = targets.resource?.namespaced ? of.namespace : undefined;
  const elsewhere = namespace && namespace !== usage.identity.namespace ? ` in ${namespace}` : '';
  const fields = {
    details: usage.reason ?? (by ? `${by.title} uses ${of.title}${elsewhere}` : `${of.title} is protected`),
    of: { apiVersion: of.apiVersion, kind: of.kind, namespace, ...resolved(of, targets) },
    by: by && resolved(by, users),
  };
  return {
    fields,
    readiness: readiness.ready ? { ...readiness, ...condition(usage, readiness, targets, users) } : readiness,
  };
}

function resolved(side: Side, { rows }: Matches): NonNullable<UsageStatus['by']> {
  const names = rows.map(({ name }) => name).sort();
  return {
    count: rows.length,
    names: names.slice(0, side.remembers ? NAMES_REMEMBERED : NAMES_LISTED),
    seen: side.wasSeen || rows.length > 0 ? side.digest : undefined,
  };
}

function condition(
  { of, by, object }: UsageRule,
  readiness: Readiness,
  targets: Matches,
  users: Matches,
): Partial<Readiness> {
  const [target] = targets.rows;
  if (of.name && !target) {
    const message = `${of.title} does not exist. It will be protected from the moment it does; or correct spec.of.`;
    return { ready: false, reason: 'TargetNotFound', message };
  }
  if (of.name && target?.pendingFinalizers) {
    return {
      ready: false,
      reason: 'TargetTerminating',
      message: `${of.title} is being deleted already, which nothing can undo.`,
    };
  }
  if (by && isTerminating(object)) {
    return { reason: 'Deleting', message: `Deleted, and holding on for as long as ${by.title} may be on its way out.` };
  }
  if (by && users.rows.length === 0) {
    return { reason: 'WaitingForUser', message: `${by.title} does not exist yet. The Usage holds all the same.` };
  }
  if (!target)
    return { reason: 'NoMatchYet', message: 'No object matches spec.of yet. Any that does will be protected.' };
  return { reason: 'Available', message: readiness.message };
}
