import { canonicalJson } from '../../api/digest.ts';
import type { Enforced } from '../../api/fields.ts';
import { DELETION_POLICIES, GROUP } from '../../api/names.ts';
import type { HookScope, Route } from '../../installation/hook-path.ts';
import { PROBE_LABEL } from '../../installation/probe.ts';
import { groupOf, versionOf, type Resource } from '../../kube/objects.ts';
import { NAMESPACE_NAME_LABEL } from '../../kube/resources.ts';
import type { LabelSelector } from '../../kube/selector.ts';
import type { ClientConfig, WebhookRule } from '../../kube/webhooks.ts';
import type { Rule } from '../../policy/compile.ts';
import type { Seal } from '../../policy/sealed-terms.ts';

/** A relation under `Sealed`, with the resource that serves its referrers. */
export interface ServedSeal {
  readonly seal: Seal;
  readonly resource: Resource;
  /** False unless its API server is known to call webhooks. */
  readonly isAdmitted: boolean;
}

/** One of a rule's resources that is to be in the webhook configurations. */
export interface Registered {
  readonly rule: Rule;
  readonly enforced: Enforced;
  readonly outlastsNamespace: boolean;
  readonly owners?: readonly Resource[] | undefined;
  readonly seals?: readonly ServedSeal[] | undefined;
}

/** A webhook, before it is given an address. */
export interface Hook {
  readonly name: string;
  readonly scope: HookScope;
  readonly failurePolicy: 'Fail' | 'Ignore';
  readonly rules: readonly WebhookRule[];
  readonly namespaceSelector?: LabelSelector | undefined;
  readonly objectSelector?: LabelSelector | undefined;
  readonly condition?: string | undefined;
  /** Set where its reviews need the object in this version. A webhook is sent one, so such hooks are not combined. */
  readonly version?: string | undefined;
}

/** The API server's default. A strict read of 5,000 objects takes half a second on the slowest etcd. */
const TIMEOUT_SECONDS = 10;

export const NOT_TERMINATING = '!has(oldObject.metadata.deletionTimestamp)';
export const WRITES = ['CREATE', 'UPDATE'];

/** Called for the probe with this label alone, which so shows that its configuration is in force. */
export function probeHook(label: string): Hook {
  return {
    name: `probe.${GROUP}`,
    scope: 'enforce',
    failurePolicy: 'Fail',
    rules: [ruleFor(DELETION_POLICIES, ['CREATE'])],
    objectSelector: { matchLabels: { [PROBE_LABEL]: label } },
  };
}

export function webhookOf(hook: Hook, route: Route, clientConfig: ClientConfig): object {
  const { scope, condition, version: _, ...fields } = hook;
  return {
    ...fields,
    clientConfig,
    admissionReviewVersions: ['v1'],
    matchPolicy: 'Equivalent',
    timeoutSeconds: TIMEOUT_SECONDS,
    matchConditions: condition ? [{ name: 'concerns-kubehold', expression: condition }] : undefined,
    sideEffects: route === 'validate' || scope === 'queued' ? 'NoneOnDryRun' : 'None',
    reinvocationPolicy: route === 'mutate' ? 'IfNeeded' : undefined,
  };
}

export function ruleFor({ apiVersion, plural }: Resource, operations: readonly string[]): WebhookRule {
  return { operations, apiGroups: [groupOf(apiVersion)], apiVersions: [versionOf(apiVersion)], resources: [plural] };
}

export function without(excluded: ReadonlySet<string>, selector: LabelSelector = {}): LabelSelector {
  const exclusion = { key: NAMESPACE_NAME_LABEL, operator: 'NotIn' as const, values: [...excluded].sort() };
  return { ...selector, matchExpressions: [...(selector.matchExpressions ?? []), exclusion] };
}

/** Merges hooks that differ only in their rules, so that the API server has few to match, and names them. */
export function combined(hooks: readonly Hook[]): Hook[] {
  const groups = new Map<string, { hook: Hook; rules: Map<string, WebhookRule> }>();
  for (const hook of hooks) {
    const key = canonicalJson({ ...hook, rules: undefined });
    const group = groups.get(key) ?? { hook, rules: new Map<string, WebhookRule>() };
    for (const rule of hook.rules) group.rules.set(canonicalJson(rule), rule);
    groups.set(key, group);
  }
  const uses = new Map<string, number>();
  return sortedValues(groups).map(({ hook, rules }) => {
    const use = (uses.get(hook.name) ?? 0) + 1;
    uses.set(hook.name, use);
    return { ...hook, name: `${hook.name}${use > 1 ? `-${use}` : ''}.${GROUP}`, rules: sortedValues(rules) };
  });
}

function sortedValues<T>(entries: ReadonlyMap<string, T>): T[] {
  return [...entries].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, value]) => value);
}
