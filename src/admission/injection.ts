import jsonPatch from 'fast-json-patch';
import { FINALIZER_POLICIES, isUsageKind, USAGE_FINALIZER } from '../api/names.ts';
import { finalizersCarried } from '../cleanup/steps.ts';
import { annotationPatch } from '../kube/annotation-patch.ts';
import type { JsonPatchOperation } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { changedFinalizers } from '../kube/finalizer-patch.ts';
import { isTerminating, type KubeObject } from '../kube/objects.ts';
import { compileRule, isRuleKind } from '../policy/compile.ts';
import { rememberedName, supersededNames, type FinalizerRule } from '../policy/finalizer-rule.ts';
import { plainText } from '../reporting/text.ts';
import { asTarget, isExcluded } from '../views/snapshot.ts';
import type { View } from '../views/view.ts';
import { isOwnWrite, type Call, type ReviewContext } from './backend.ts';
import { ALLOWED, undecided, type Verdict } from './verdict.ts';

/** Gives an object that is being written the finalizer of each policy that targets it, exactly once. */
export async function reviewInjection(
  { request }: Call,
  { cluster, authority }: ReviewContext,
  sent: KubeObject,
): Promise<Verdict> {
  // A new finalizer on a terminating object would make the whole write fail.
  if (isTerminating(sent) || request.subResource) return ALLOWED;
  // The controller knows better: this replica may not have seen yet that the policy is going.
  if (isOwnWrite(request, authority)) return ALLOWED;
  const isInNamespace = request.namespace && request.resource.resource !== 'namespaces';
  const object = isInNamespace ? { ...sent, metadata: { ...sent.metadata, namespace: request.namespace } } : sent;

  // A manifest that replaces a terminating object has no deletionTimestamp. It may keep finalizers, but not gain any.
  const going = request.oldObject && isTerminating(request.oldObject) ? request.oldObject : undefined;

  const add = isRuleKind(object) && isUsageKind(object.kind) ? [USAGE_FINALIZER] : [];
  const remove: string[] = [];
  const annotations: Record<string, string> = {};
  const warnings: string[] = [];
  for (const rule of isExcluded(cluster, object) ? [] : cluster.rules.finalizerPoliciesFor(object)) {
    // Another version has a webhook of its own, which is sent the object in that version.
    if (isTerminating(rule.object) || !(rule.metadataOnly || rule.target.apiVersion === object.apiVersion)) continue;
    try {
      if (!(await asTarget(cluster.view, rule, { object, whole: true }))) continue;
      if (authority && !(await hasBeenInForce(cluster.view, rule))) continue;
      if (going) {
        add.push(...finalizersCarried(rule, going));
        const remembered = rememberedName(rule, going);
        if (rule.nameAnnotation && remembered) annotations[rule.nameAnnotation] = remembered;
        continue;
      }
      const name = rule.nameFor(object);
      add.push(name);
      remove.push(...supersededNames(rule, object, name));
      if (rule.nameAnnotation) annotations[rule.nameAnnotation] = name;
    } catch (error) {
      const message = plainText(`${rule.title} could not decide on a finalizer: ${messageOf(error)}`);
      if (rule.failurePolicy === 'Fail') return undecided(message);
      warnings.push(message);
    }
  }
  const permitted = going ? add.filter((name) => going.metadata.finalizers?.includes(name)) : add;
  const patch = [...injectionPatch(object, permitted, remove), ...annotationPatch(object, annotations)];
  return {
    allowed: true,
    patch: patch.length > 0 ? patch : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/**
 * Another policy's webhook can bring a review about, and a policy that never works would not take its finalizer off
 * again. The stored status is asked, since the watched one may be late.
 */
async function hasBeenInForce(view: View, { enforced, identity }: FinalizerRule): Promise<boolean> {
  if (enforced) return true;
  const stored = await view.get(FINALIZER_POLICIES, identity);
  return stored !== undefined && compileRule(stored).enforced !== undefined;
}

/** The API server applies it to the very object that it sent, so it needs no `test`. */
export function injectionPatch(
  object: KubeObject,
  add: readonly string[],
  remove: readonly string[],
): JsonPatchOperation[] {
  if (add.length === 0) return [];
  const { finalizers } = object.metadata;
  const wanted = changedFinalizers(object, { add, remove: remove.filter((name) => !add.includes(name)) });
  return jsonPatch.compare(
    { metadata: finalizers ? { finalizers } : {} },
    { metadata: { finalizers: wanted } },
  ) as JsonPatchOperation[];
}
