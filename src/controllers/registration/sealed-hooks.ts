import { CLAIMED_LABEL, CLAIMS_PREFIX } from '../../api/claims.ts';
import { digestOf } from '../../api/digest.ts';
import { FIELD_MANAGER } from '../../kube/client.ts';
import { kindKey, versionOf, type Resource } from '../../kube/objects.ts';
import { sealId } from '../../policy/sealed-terms.ts';
import { changeCondition } from './change-condition.ts';
import { combined, ruleFor, without, type Hook, type Registered } from './webhooks.ts';

/** By `kindKey`: the subresources besides `status` that write the object itself, and are reviewed as that. */
const SUBRESOURCES: Readonly<Record<string, readonly string[]>> = {
  '/Pod': ['ephemeralcontainers', 'resize'],
  '/Namespace': ['finalize'],
  'certificates.k8s.io/CertificateSigningRequest': ['approval'],
};

/** The hooks that `Sealed` adds, and the `Seals.ids` that they stand for. `self` is Kubehold's user. */
export function sealedHooks(
  sealed: readonly Registered[],
  excluded: ReadonlySet<string>,
  self: string,
): { references: Hook[]; claims: Hook[]; seals: string[] } {
  const references = combined(sealed.flatMap((each) => referenceHooks(each, excluded)));
  const claims = combined(sealed.map((each) => claimHook(each, excluded, self)));
  // The relations whose writes are certain to be reviewed once these are in force.
  const relations = sealed.flatMap(({ rule, seals = [] }) =>
    seals.filter(({ isAdmitted }) => isAdmitted).map(({ seal }) => sealId(rule, seal)),
  );
  return { references, claims, seals: sealed.length > 0 ? [digestOf([references, claims]), ...relations] : [] };
}

/** For the writes that change a reference. */
function referenceHooks({ enforced, seals = [] }: Registered, excluded: ReadonlySet<string>): Hook[] {
  return seals.map(({ seal: { relation, reads, isComputed }, resource }) => {
    const changes = changeCondition(reads);
    const isConfined = enforced.namespaced && resource.namespaced && !relation.crossesNamespaces;
    // Some kinds let a write of the status change their metadata too.
    const readsStatus = reads.some(([top]) => !top || !('field' in top) || ['status', 'metadata'].includes(top.field));
    return {
      name: 'references',
      version: versionOf(resource.apiVersion),
      scope: 'references',
      failurePolicy: 'Fail',
      rules: [ruleFor(resource, ['CREATE', 'UPDATE']), ...subresourceRules(resource, readsStatus)],
      namespaceSelector: without(excluded, isConfined ? enforced.namespaceSelector : undefined),
      objectSelector: relation.others.selector,
      condition: changes && isComputed ? `request.operation == 'CREATE' || ${changes}` : changes,
    };
  });
}

/** For the updates that would change a target's claims. Kubehold's own need no second review. */
function claimHook({ enforced }: Registered, excluded: ReadonlySet<string>, self: string): Hook {
  const isOwn = `request.userInfo.username == ${JSON.stringify(self)} && request.options.?fieldManager.orValue('') == '${FIELD_MANAGER}'`;
  const annotations = (object: string): string => `${object}.metadata.?annotations.orValue({})`;
  const label = (object: string): string => `${object}.metadata.?labels[?'${CLAIMED_LABEL}'].orValue('')`;
  const differs = (one: string, other: string): string =>
    `${annotations(one)}.exists(k, k.startsWith('${CLAIMS_PREFIX}') && ${annotations(other)}[?k].orValue('') != ${one}.metadata.annotations[k])`;
  const changes = [
    `${label('object')} != ${label('oldObject')}`,
    differs('object', 'oldObject'),
    differs('oldObject', 'object'),
  ];
  return {
    name: 'claims',
    scope: 'claims',
    failurePolicy: 'Fail',
    rules: [ruleFor(enforced, ['UPDATE']), ...subresourceRules(enforced, true)],
    namespaceSelector: without(excluded),
    objectSelector: { matchLabels: { [CLAIMED_LABEL]: 'true' } },
    condition: `!(${isOwn}) && (${changes.join(' || ')})`,
  };
}

function subresourceRules(resource: Resource, withStatus: boolean): Hook['rules'] {
  const names = [...(withStatus ? ['status'] : []), ...(SUBRESOURCES[kindKey(resource)] ?? [])];
  return names.map((name) => ruleFor({ ...resource, plural: `${resource.plural}/${name}` }, ['UPDATE']));
}
