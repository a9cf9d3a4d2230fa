import type { Action } from '../kube/access.ts';
import { groupOf, qualifiedPlural, type Resource } from '../kube/objects.ts';
import type { Side, UsageRule } from '../policy/usage-rule.ts';
import { plainText } from '../reporting/text.ts';
import type { Call, ReviewContext } from './backend.ts';
import { ALLOWED, forbidden, undecided, type Verdict } from './verdict.ts';

/** A right that a Usage's author must have on one of its sides. */
interface Demand {
  readonly field: 'spec.of' | 'spec.by';
  readonly side: Side;
  /** Undefined if the kind is not served. */
  readonly resource: Resource | undefined;
  readonly verb: string;
  readonly why: string;
  readonly advice: string;
}

/** Within its own namespace a Usage needs no right. Outside, it may pin and show only what is its author's. */
export async function checkAuthor({ request }: Call, { cluster }: ReviewContext, usage: UsageRule): Promise<Verdict> {
  const { of, by, identity, title } = usage;
  const demands: Demand[] = [];
  // The status and refusals name `by`, and would tell a namespace's editor of other namespaces or their volumes.
  if (by && identity.kind === 'Usage') {
    const resource = await cluster.view.resource(by, { metadataOnly: true });
    const why = `spec.by: ${title} would show objects outside its namespace`;
    const verb = by.name ? 'get' : 'list';
    if (!resource?.namespaced) demands.push({ field: 'spec.by', side: by, resource, verb, why, advice: '' });
  }
  const resource = await cluster.view.resource(of, { metadataOnly: true });
  const home = identity.namespace ?? request.namespace;
  // A ClusterUsage of a namespaced kind protects nothing, and its status will say so.
  if (!resource?.namespaced || (home && (of.namespace ?? home) !== home)) {
    const why = `${title} reaches outside its own namespace`;
    const advice = ', or ask its owner to create the Usage';
    demands.push({ field: 'spec.of', side: of, resource, verb: 'update', why, advice });
  }

  for (const demand of demands) {
    if (!cluster.isAllowed) {
      const problem = `${title} reaches outside its namespace, and rights are checked only for a review from the API server.`;
      return undecided(plainText(problem));
    }
    if (!(await cluster.isAllowed(actionOf(demand), request.userInfo)))
      return forbidden(plainText(refusalOf(demand, request.userInfo.username)));
  }
  return ALLOWED;
}

function actionOf({ side: { apiVersion, namespace, name }, resource, verb }: Demand): Action {
  // A kind that is not served yet may turn out to be cluster-scoped, under any plural.
  if (!resource) return { verb, resource: { apiVersion, plural: '*' } };
  return { verb, resource, namespace: resource.namespaced ? namespace : undefined, name };
}

function refusalOf({ field, side, resource, verb, why, advice }: Demand, user: string): string {
  if (!resource) {
    return (
      `${field}: the cluster does not serve ${side.kind} in ${side.apiVersion}, so it is unknown whose objects these are, and ${user} may not ` +
      `${verb} everything in ${groupOf(side.apiVersion) || 'the core group'}. Correct the kind, or install its CRD first.`
    );
  }
  const name = side.name ? ` "${side.name}"` : '';
  const place = resource.namespaced && side.namespace ? ` in namespace ${side.namespace}` : '';
  return `${why}, and ${user} may not ${verb} ${qualifiedPlural(resource)}${name}${place}. Ask for that right${advice}.`;
}
