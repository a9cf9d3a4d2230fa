import { OVERRIDE_ANNOTATION, RULE_RESOURCES } from '../api/names.ts';
import { NOTHING, rulesOf, type HoldingRule } from '../holds/hold.ts';
import type { Action } from '../kube/access.ts';
import { messageOf } from '../kube/errors.ts';
import { fieldsOfJson } from '../kube/json.ts';
import { type KubeObject } from '../kube/objects.ts';
import { timestamp } from '../kube/time.ts';
import { approvalsOn, isMet, quorumsOf } from './approvals.ts';
import { blockedBy, type Cluster, type Decision, type Deletion, type Step } from './decision.ts';

/** The RBAC verb that the deleter needs on every policy and Usage that holds the object. */
export const OVERRIDE_VERB = 'override';

const OVERRIDE_LIFETIME_MS = 5 * 60_000;

/** The annotation is dated by the user's clock. */
const CLOCK_SKEW_MS = 60_000;

/** A clock that is set to the wrong time zone is off by less than this. */
const MISDATED_MS = 24 * 3_600_000;

export type OverrideState =
  | { readonly is: 'absent' }
  | { readonly is: 'ignored'; readonly why: string }
  | { readonly is: 'valid'; readonly reason: string };

/** The value of the annotation that asks to delete this object despite its holds. */
export function overrideAnnotation(object: KubeObject, reason: string, now: number): string {
  return JSON.stringify({ uid: object.metadata.uid, at: timestamp(now), reason });
}

export function asksForOverride({ now }: Cluster, { object, operation }: Deletion): boolean {
  return operation === 'DELETE' && judgeOverride(object, now).is === 'valid';
}

/** Whether somebody has lately annotated this very object, validly or not. A copy or a leftover does not count. */
export function hasOwnOverride({ metadata }: KubeObject, now: number): boolean {
  const text = metadata.annotations?.[OVERRIDE_ANNOTATION];
  if (text === undefined) return false;
  const { uid, at } = fieldsOfJson(text);
  return uid === metadata.uid && typeof at === 'string' && Math.abs(now - Date.parse(at)) < MISDATED_MS;
}

/** Lets the object go if the requester has the verb on every rule that holds or may hold it, and its approvals. */
export const applyOverride: Step = async (
  { now, isAllowed, signingKey },
  { object, operation, requester },
  decision,
) => {
  if (decision.outcome === 'allow' || operation !== 'DELETE') return decision;
  const asked = judgeOverride(object, now);
  if (asked.is === 'absent') return decision;
  const ignored = (why: string): Decision => ({ ...decision, override: { is: 'ignored', why } });
  if (asked.is === 'ignored') return ignored(asked.why);
  if (!isAllowed) return ignored('rights are checked only for a review from the API server');
  const { blocking } = decision;
  const rules = rulesOf([...blocking.holds, ...blocking.doubts]);
  try {
    const allowed = await Promise.all(rules.map((rule) => isAllowed(overrideAction(rule), requester)));
    const missing = rules.find((_, index) => !allowed[index]);
    if (missing) return ignored(`${requester.username} lacks the verb "${OVERRIDE_VERB}" on ${missing.title}`);
  } catch (error) {
    return ignored(`the right to override could not be checked: ${messageOf(error)}`);
  }
  const quorums = quorumsOf(blocking, approvalsOn(object, now, signingKey), requester.username);
  const short = quorums.find((quorum) => !isMet(quorum));
  if (short) {
    const tally = `${short.given.length} of ${short.needed}`;
    return ignored(`it has ${tally} approvals that ${short.rule.title} asks for, from people other than the deleter`);
  }
  const approvals = [...new Set(quorums.flatMap(({ given }) => given))];
  const override = { is: 'granted', reason: asked.reason, passed: blocking, approvals } as const;
  return { ...decision, ...blockedBy(NOTHING), override };
};

export function overrideAction({ identity: { kind, namespace, name } }: HoldingRule): Action {
  return { verb: OVERRIDE_VERB, resource: RULE_RESOURCES[kind], namespace, name };
}

/** Says nothing of rights: anybody who may patch the object can write the annotation. */
export function judgeOverride(object: KubeObject, now: number): OverrideState {
  const text = object.metadata.annotations?.[OVERRIDE_ANNOTATION];
  if (text === undefined) return { is: 'absent' };
  const { uid, at, reason } = fieldsOfJson(text);
  const age = now - Date.parse(typeof at === 'string' ? at : '');
  if (typeof uid !== 'string' || typeof reason !== 'string' || reason.trim() === '' || Number.isNaN(age)) {
    return { is: 'ignored', why: 'it must be JSON with uid, at and reason' };
  }
  if (uid !== object.metadata.uid) return { is: 'ignored', why: 'it was made for another object' };
  if (age > OVERRIDE_LIFETIME_MS) return { is: 'ignored', why: 'it is more than five minutes old' };
  if (age < -CLOCK_SKEW_MS) return { is: 'ignored', why: 'it is dated in the future' };
  return { is: 'valid', reason };
}
