import { sizeProblem } from '../../api/limits.ts';
import { fieldText } from '../../api/validation.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { kindKey, type Resource } from '../../kube/objects.ts';
import { NAMESPACE_NAME_LABEL } from '../../kube/resources.ts';
import { hasTargets, type BrokenRule, type Rule, type TargetSetRule } from '../../policy/compile.ts';
import { flawsOf, relationsOf, skipsAdmission, type Flaw, type Surroundings } from '../../policy/flaws.ts';
import { needsOf } from '../../policy/needs.ts';
import { isWildcard } from '../../policy/target-set.ts';
import type { UsageRule } from '../../policy/usage-rule.ts';
import { SchemaReader } from '../../views/schema-reader.ts';
import { chooseVersion, UnservedVersion } from '../../views/view.ts';
import type { ControllerContext } from '../context.ts';
import { AggregationCheck, isVouchedFor } from './aggregation.ts';
import { enforcedOn, unknownKind, type Assessment, type Checks, type Problem, type Selectors } from './assessment.ts';
import { MissingKinds } from './missing-kinds.ts';
import { missingRights, Rights } from './rights.ts';
import { checkAgainstSchemas, type SchemaFindings } from './schema-findings.ts';
import { ServedKinds } from './served-kinds.ts';
import { assessTargets } from './target-sets.ts';
import type { ServedSeal } from './webhooks.ts';

type Usable = Exclude<Rule, BrokenRule | TargetSetRule>;

/** Checks rules against the cluster's kinds, schemas and Kubehold's rights, and remembers what it found. */
export class Assessor {
  readonly #checks: Checks;
  readonly #missingKinds: MissingKinds;
  readonly #servedKinds: ServedKinds;
  #assessments = new Map<string, Promise<Assessment>>();
  #findingsByDigest = new Map<string, Promise<SchemaFindings>>();

  constructor(context: ControllerContext) {
    const { client } = context;
    this.#checks = { ...context, rights: new Rights(client), aggregation: new AggregationCheck(client) };
    this.#missingKinds = new MissingKinds(client);
    this.#servedKinds = new ServedKinds(context.cluster.discovery);
  }

  /** Throws only if the API server cannot be reached at all. */
  async assess(rules: readonly Rule[]): Promise<{ rule: Rule; assessment: Assessment }[]> {
    const schemas = new SchemaReader(this.#checks.client);
    const earlier = this.#assessments;
    const current = (this.#assessments = new Map<string, Promise<Assessment>>());
    const assessments = rules.map(async (rule) => {
      const key = keyOfRule(rule);
      const assessment = earlier.get(key) ?? this.#assess(rule, schemas);
      current.set(key, assessment);
      return { rule, assessment: await assessment };
    });
    const digests = new Set(rules.map(({ digest }) => digest));
    for (const digest of this.#findingsByDigest.keys()) if (!digests.has(digest)) this.#findingsByDigest.delete(digest);
    return Promise.all(assessments).catch((error: unknown) => {
      this.forget('rights');
      throw error;
    });
  }

  forget(what: 'rights' | 'kinds'): void {
    this.#assessments = new Map();
    this.#checks.aggregation.forget();
    if (what === 'kinds') this.#missingKinds.reset();
    if (what === 'rights') this.#checks.rights.forget();
    else this.#findingsByDigest = new Map();
  }

  /** Forgets only what was missing: the rights that were denied, and the groups of these rules' kinds. */
  async forgetFailures(rules: readonly Rule[]): Promise<void> {
    for (const rule of rules) this.#assessments.delete(keyOfRule(rule));
    await this.#missingKinds.lookFor(rules.flatMap(needsOf).map(({ kind }) => kind));
    await this.#checks.rights.forgetDenied();
  }

  async #assess(rule: Rule, schemas: SchemaReader): Promise<Assessment> {
    if (rule.type === 'broken') return unusable('InvalidSpec', `${rule.error.message}. Correct the spec.`, false);
    try {
      if (hasTargets(rule)) return await assessTargets(this.#checks, rule, rule.targets);
      if (rule.type === 'deletion' && isWildcard(rule.target))
        return await assessTargets(this.#checks, rule, [rule.target]);
      return await this.#assessUsable(rule, schemas);
    } catch (error) {
      if (hasCode(error, 0)) throw error;
      const failure =
        error instanceof UnservedVersion
          ? unusable('UnknownKind', `${error.message}. Correct the apiVersion.`)
          : unusable('Unavailable', `One of its kinds cannot be looked up: ${messageOf(error)}`);
      return rule.type === 'deletion' ? { ...failure, ...(await this.#servedKinds.stillGuarded(rule)) } : failure;
    }
  }

  async #assessUsable(rule: Usable, schemas: SchemaReader): Promise<Assessment> {
    const { boundaries, rights, aggregation } = this.#checks;
    const needs = await Promise.all(
      needsOf(rule).map(async (need) => {
        const served = await this.#servedKinds.inGroupOf(need.kind);
        return { ...need, served, resource: chooseVersion(served, need.kind, { metadataOnly: rule.type === 'usage' }) };
      }),
    );
    const [target, ...others] = needs.map(({ resource }) => resource);
    const absent = needs.filter(({ resource }) => !resource);
    const required = absent.filter(({ kind }) => !kind.ifServed);
    const unserved = required.map((need) => unknownKind(need, need.served));
    if (!target) return awaitingCrds(unserved);
    if (required.length === 0 && others.length > 0 && !others.some(Boolean)) {
      return awaitingCrds(absent.map((need) => unknownKind(need, need.served)));
    }
    const resources = new Map(needs.map(({ kind, resource }) => [kindKey(kind), resource]));
    const around: Surroundings = {
      excludedNamespaces: boundaries.excludedNamespaces,
      resource: (kind) => resources.get(kindKey(kind)),
    };
    const fatal = flawsOf(rule, around).find((flaw) => isFatal(rule, flaw));
    if (fatal) return unusable(fatal.reason, fatal.message, false);

    const lacking = await Promise.all(needs.map(({ resource, verbs }) => rights.lacking(resource, verbs)));
    const owners = needs.flatMap(({ field, resource }) => (field[1] === 'owners' && resource ? [resource] : []));
    const { seals, unproven } = await servedSeals(aggregation, rule, others);
    if (lacking.some(Boolean)) return { ...unusable('MissingPermission', missingRights(rule, lacking)), owners, seals };

    const assessment = {
      usable: enforcedOn(target, rule.type === 'usage' ? usageSelectors(rule, target) : rule.target),
      owners,
      seals,
      outlastsNamespace: others.some((other) => !other?.namespaced) || reachesAcrossNamespaces(rule),
    };
    const { flaws, cautions } = await this.#findings(rule, () =>
      checkAgainstSchemas(rule, around, schemas, [target, ...others]),
    );
    const problems = [...unserved, ...new Set(flaws.map(({ message }) => message))];
    const [first] = flaws;
    if (first && hasDeadStep(rule, flaws)) {
      // Such a step would match nothing, and so let the next one run and the object go.
      return unusable(first.reason, [...problems, 'Nothing is cleaned up or released meanwhile.'].join(' '), false);
    }
    if (problems.length === 0) {
      const note = [...cautions, ...sizeCaution(rule)].map((caution) => ` ${caution}`).join('');
      return { ...assessment, note, problem: (await aggregation.problemOf(target, rule.object)) ?? unproven };
    }
    const mayRecover = unserved.length > 0;
    const rest = rule.type === 'usage' ? 'The Usage holds meanwhile.' : 'The rest of the policy is enforced.';
    const isVoid = flaws.some(({ field: [, part] }) => part === 'target' || part === 'of');
    const message = (isVoid ? problems : [...problems, rest]).join(' ');
    const problem = { reason: first && !mayRecover ? first.reason : 'UnknownKind', message };
    return { ...assessment, mayRecover, problem: { ...problem, awaitsCrd: flaws.length === 0 } };
  }

  /** A Usage's depend on its namespace too, and cost no request. */
  #findings({ type, digest }: Usable, check: () => Promise<SchemaFindings>): Promise<SchemaFindings> {
    if (type === 'usage') return check();
    const remembered = this.#findingsByDigest;
    const findings = remembered.get(digest) ?? check();
    remembered.set(digest, findings);
    findings.catch(() => remembered.delete(digest));
    return findings;
  }
}

/** `referrers` are the resources of the rule's relations, in their order. */
async function servedSeals(
  aggregation: AggregationCheck,
  rule: Usable,
  referrers: readonly (Resource | undefined)[],
): Promise<{ seals: ServedSeal[]; unproven: Problem | undefined }> {
  const seals: ServedSeal[] = [];
  let unproven: Problem | undefined;
  for (const [index, seal] of (rule.type === 'deletion' ? rule.seals : []).entries()) {
    const resource = referrers[index];
    if (!resource) continue;
    const problem = await aggregation.problemOf(resource, rule.object);
    unproven ??= problem;
    seals.push({ seal, resource, isAdmitted: !problem && !skipsAdmission(resource) });
  }
  return { seals, unproven };
}

/** Whether the rule cannot be evaluated at all. With any other flaw it stays registered, and its verdicts stand. */
function isFatal(rule: Usable, { reason }: Flaw): boolean {
  if (reason === 'ExcludedNamespace') return rule.type === 'usage';
  return reason === 'WrongScope' || reason === 'UnsupportedKind';
}

/**
 * Whether a cleanup step can never match. A policy that is in force is stopped only by fields that do not exist: a map
 * can still match by its entry `name`, and objects must not begin to hang because Kubehold was upgraded.
 */
function hasDeadStep(rule: Usable, flaws: readonly Flaw[]): boolean {
  if (rule.type !== 'finalizer') return false;
  const counted = flaws.filter(({ reason }) => reason === 'UnknownField' || !rule.enforced);
  const dead = new Set(counted.map(({ field }) => fieldText(field)));
  return relationsOf(rule)
    .flatMap(({ theirKeys, targetKeys }) => [theirKeys.paths, targetKeys.paths])
    .some((paths) => paths.length > 0 && paths.every(({ field }) => dead.has(fieldText(field))));
}

/** Changes when the rule has to be assessed again. */
function keyOfRule({ identity, digest, object }: Rule): string {
  return `${identity.uid} ${digest} ${isVouchedFor(object)}`;
}

function sizeCaution({ identity, object }: Rule): string[] {
  const problem = sizeProblem(identity.kind, object['spec']);
  return problem ? [`${problem.message}. It cannot be changed or created again without shortening that.`] : [];
}

function unusable(reason: string, message: string, mayRecover = true): Assessment {
  return { problem: { reason, message }, mayRecover, outlastsNamespace: true };
}

function awaitingCrds(sentences: readonly string[]): Assessment {
  const problem = { reason: 'UnknownKind', message: sentences.join(' '), awaitsCrd: true };
  return { problem, mayRecover: true, outlastsNamespace: true };
}

function usageSelectors({ of }: UsageRule, target: Resource): Selectors {
  return target.namespaced && of.namespace
    ? { namespaceSelector: { matchLabels: { [NAMESPACE_NAME_LABEL]: of.namespace } } }
    : {};
}

function reachesAcrossNamespaces(rule: Usable): boolean {
  if (rule.type === 'usage') return !rule.by || rule.of.namespace !== rule.identity.namespace;
  return rule.type === 'deletion' && (rule.locked || rule.relations.some(({ crossesNamespaces }) => crossesNamespaces));
}
