import type { Enforced } from '../../api/fields.ts';
import { fieldText } from '../../api/validation.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import type { Resource } from '../../kube/objects.ts';
import type { Need } from '../../policy/needs.ts';
import type { ControllerContext } from '../context.ts';
import type { AggregationCheck } from './aggregation.ts';
import type { Rights } from './rights.ts';
import type { ServedSeal } from './webhooks.ts';

export interface Problem {
  readonly reason: string;
  /** The cause and the fix. */
  readonly message: string;
  /** Whether all that is wrong is a kind that the cluster does not serve. */
  readonly awaitsCrd?: boolean;
}

/** Whether a rule can work in this cluster. */
export interface Assessment {
  /** The resource to register, if the rule can be evaluated. It may still have a problem. */
  readonly usable?: Enforced;
  /** Instead of `usable`, for a rule with several targets or `*`. On the denied ones Kubehold lacks a right. */
  readonly targets?: { readonly allowed: readonly Enforced[]; readonly denied: readonly Enforced[] };
  /** Those of a policy's `owners` that are served. */
  readonly owners?: readonly Resource[];
  /** Those of a `Sealed` policy's relations whose kinds are served. */
  readonly seals?: readonly ServedSeal[];
  readonly problem?: Problem;
  /** Added to the message of a rule that is Ready. */
  readonly note?: string;
  /** Whether the problem can end through a change that no watch of ours reports. */
  readonly mayRecover?: boolean;
  /** Whether a hold can outlast the target's namespace. */
  readonly outlastsNamespace: boolean;
}

export interface Checks extends ControllerContext {
  readonly rights: Rights;
  readonly aggregation: AggregationCheck;
}

export type Selectors = Pick<Enforced, 'selector' | 'namespaceSelector'>;

export function enforcedOn({ apiVersion, kind, plural, namespaced }: Resource, selectors: Selectors): Enforced {
  return {
    apiVersion,
    kind,
    plural,
    namespaced,
    selector: selectors.selector,
    namespaceSelector: selectors.namespaceSelector,
  };
}

export function unknownKind({ kind, field }: Need, served: readonly Resource[]): string {
  const names = served.map((resource) => resource.kind);
  const nearest = nearestName(kind.kind, names);
  const fix = nearest ? `Did you mean ${nearest}? Otherwise install its CRD.` : 'Install its CRD, or correct the kind.';
  return `${fieldText(field)}: the cluster does not serve ${kind.kind} in ${kind.apiVersion}. ${fix}`;
}
