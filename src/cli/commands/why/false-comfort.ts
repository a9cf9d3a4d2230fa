import { GROUP } from '../../../api/names.ts';
import { describeObject, groupOf, identityOf, type KubeObject } from '../../../kube/objects.ts';
import { compileRule } from '../../../policy/compile.ts';
import type { DeletionRule } from '../../../policy/deletion-rule.ts';
import { fieldNames } from '../../../policy/paths/path.ts';
import { identityOfRow, isFailure, linkKey } from '../../../policy/projection.ts';
import type { Relation } from '../../../policy/relation.ts';
import { readyCondition } from '../../../policy/rule.ts';
import { asTarget, isExcluded, type Snapshot } from '../../../views/snapshot.ts';
import type { Node } from '../../session/hold-graph.ts';
import type { Session } from '../../session/session.ts';

const LOCK_LABEL = `${GROUP}/locked`;

/** The Ready reasons of a rule that is registered, and may protect less than it seems to. */
const FLAWED = new Set(['NeverAdmitted', 'Unproven', 'NotAKey', 'UnknownField']);

/** Warns of whatever makes the object look better protected than it is. */
export async function warnOfFalseComfort(
  { examiner, caveats }: Session,
  object: KubeObject,
  { holds }: Node,
): Promise<void> {
  const { snapshot } = examiner;
  const identity = identityOf(object);
  const label = object.metadata.labels?.[LOCK_LABEL];
  const isLocked = holds.some(({ holder, contained }) => !holder && !contained);
  if (label !== undefined && label !== 'false' && !isLocked && caveats.notChecked.size === 0) {
    const fix =
      label === 'true'
        ? `Add a DeletionPolicy with locked: true for this ${object.kind}`
        : 'Locks go by the value "true"';
    const advice = isExcluded(snapshot, object) ? 'Its namespace is excluded' : fix;
    caveats.warnings.add(`${describeObject(identity)} has the label ${LOCK_LABEL}, but no lock covers it. ${advice}.`);
  }
  const policies = snapshot.rules.policiesFor(identity);
  for (const rule of [...policies, ...snapshot.rules.usagesFor(identity)]) {
    const { reason = '', message } = readyCondition(rule) ?? {};
    if (FLAWED.has(reason)) caveats.warnings.add(`${rule.title} is not Ready: ${message}`);
  }
  // These references hold nothing, so not being able to read them leaves the answer as certain as it was.
  const ignored = await Promise.all(policies.map((rule) => ignoredReferences(snapshot, rule, object).catch(() => [])));
  for (const warning of ignored.flat()) caveats.warnings.add(warning);
}

/** The references to the object from other namespaces, which would hold it under `scope: Cluster`. */
async function ignoredReferences({ view }: Snapshot, rule: DeletionRule, object: KubeObject): Promise<string[]> {
  const { namespace } = object.metadata;
  if (!namespace || !rule.relations.some(mayIgnoreNamespaces)) return [];
  const spec = rule.object['spec'] as { referencedBy: object[] };
  const referencedBy = spec.referencedBy.map((relation) => ({ ...relation, scope: 'Cluster' }));
  const wide = compileRule({ ...rule.object, spec: { ...spec, referencedBy } });
  const target = await asTarget(view, rule, { object, whole: false });
  if (!target || wide.type !== 'deletion') return [];
  const warnings = wide.relations.map(async (relation, index) => {
    const query = mayIgnoreNamespaces(rule.relations[index]) && relation.query(target);
    if (!query) return [];
    const [first, ...more] = (await view.find(query)).filter((row) => {
      const link = row.namespace && row.namespace !== namespace && query.pick(row);
      return link && !isFailure(link) && link.key.startsWith(linkKey(namespace, ''));
    });
    if (!first) return [];
    const who = `${describeObject(identityOfRow(relation.others, first))}${more.length > 0 ? ` (and ${more.length} more)` : ''}`;
    return [
      `${who} refers to it from another namespace, which ${rule.title} ignores. Set scope: Cluster on that relation.`,
    ];
  });
  return (await Promise.all(warnings)).flat();
}

/** Looking takes a LIST of the whole cluster, so it is spared for built-in kinds and for paths that end in a name. */
function mayIgnoreNamespaces(relation: Relation | undefined): boolean {
  if (!relation || relation.crossesNamespaces || !groupOf(relation.others.apiVersion).includes('.')) return false;
  if (relation.isBySelector) return false;
  const { paths } = relation.theirKeys;
  return paths.length === 0 || paths.some(({ path }) => !/name$/i.test(fieldNames(path).at(-1) ?? ''));
}
