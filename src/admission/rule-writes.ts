import { isDeepStrictEqual } from 'node:util';
import { sizeProblem } from '../api/limits.ts';
import { describeObject, identityOf, type KubeObject } from '../kube/objects.ts';
import { compileRule } from '../policy/compile.ts';
import { cautionsAbout, flawsOf, isIncurable } from '../policy/flaws.ts';
import type { RuleBook } from '../policy/rule-book.ts';
import { plainText } from '../reporting/text.ts';
import type { Call, ReviewContext } from './backend.ts';
import { checkAuthor } from './usage-rights.ts';
import { ALLOWED, forbidden, invalid, type Verdict } from './verdict.ts';

/** Each can add a webhook to a configuration, which has to fit in one etcd value of 1.5 MiB. */
export const MAX_POLICIES = 500;

/** Every replica keeps them all in memory, at about 5 KB each. */
export const MAX_USAGES = 20_000;

/** So that one tenant cannot use them all up. */
export const MAX_USAGES_IN_NAMESPACE = 2_000;

/** Refuses a policy or Usage that is too large or cannot work, and a Usage that pins what is not its author's. */
export async function reviewRuleWrite(call: Call, context: ReviewContext, object: KubeObject): Promise<Verdict> {
  const { operation, oldObject } = call.request;
  if (operation === 'UPDATE' && isDeepStrictEqual(object['spec'], oldObject?.['spec'])) return ALLOWED;
  const tooLarge = sizeProblem(object.kind, object['spec']);
  if (tooLarge) return invalid(plainText(`${describeObject(identityOf(object))} is invalid: ${tooLarge.message}`));
  const rule = compileRule(object);
  if (rule.type === 'broken') return invalid(plainText(`${rule.title} is invalid: ${rule.error.message}`));
  const { rules } = context.cluster;
  const excess =
    operation === 'CREATE' &&
    (excessIn(rules, rule.type === 'usage') ?? excessInNamespace(rules, rule.identity.namespace));
  if (excess) return forbidden(`${excess}, which is Kubehold's limit. Delete one first.`);
  // With no read, so that a rule can be written while its kinds are missing or down. Its status tells the rest.
  const around = { excludedNamespaces: context.cluster.excludedNamespaces, resource: () => undefined };
  const flaws = flawsOf(rule, around);
  const incurable = flaws.find(isIncurable);
  if (incurable) return invalid(plainText(`${rule.title} is invalid: ${incurable.message}`));
  if (rule.type === 'usage') return checkAuthor(call, context, rule);
  const warnings = [...flaws, ...cautionsAbout(rule, around)].map(({ message }) => plainText(message));
  return warnings.length > 0 ? { allowed: true, warnings } : ALLOWED;
}

function excessIn({ all, usages }: RuleBook, isUsage: boolean): string | undefined {
  if (isUsage) return usages.length >= MAX_USAGES ? `There are ${MAX_USAGES} Usages already` : undefined;
  return all.length - usages.length >= MAX_POLICIES ? `There are ${MAX_POLICIES} policies already` : undefined;
}

function excessInNamespace({ all }: RuleBook, namespace: string | undefined): string | undefined {
  const count = namespace ? all.filter(({ identity }) => identity.namespace === namespace).length : 0;
  return count >= MAX_USAGES_IN_NAMESPACE
    ? `Namespace ${namespace} has ${MAX_USAGES_IN_NAMESPACE} Usages already`
    : undefined;
}
