import { BLOCKED_LABEL, RECORD_ANNOTATION } from '../api/names.ts';
import type { DeletionRecord, RecordedOptions } from '../api/record.ts';
import { rulesOf, type Doubt, type Hold, type HoldingRule } from '../holds/hold.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import { timestamp } from '../kube/time.ts';
import { isSameSignature, signatureOf } from './signature.ts';

/** At under 400 bytes a rule, this keeps a record within the 256 KiB that an object's annotations may take. */
export const MAX_RECORDED_RULES = 500;

export interface Request {
  readonly user: string;
  readonly options: RecordedOptions;
  readonly leaving?: boolean;
  readonly managers?: string;
  readonly now: number;
}

/** All of `rules` must allow replay. */
export function makeRecord(
  object: KubeObject,
  rules: readonly HoldingRule[],
  request: Request,
  key: Buffer,
): DeletionRecord {
  const unsigned = {
    v: 1 as const,
    uid: object.metadata.uid,
    user: request.user,
    at: timestamp(request.now),
    // Rounded up, so that the deletion stays queued for at least `within`.
    expires: timestamp(Math.ceil((request.now + shortestWithin(rules)) / 1000) * 1000),
    owners: ownersOf(object),
    rules: rules.map(recordedRule),
    options: request.options,
    ...(request.leaving && { leaving: true }),
    ...(request.managers && { managers: request.managers }),
  };
  return { ...unsigned, signature: sign(unsigned, key) };
}

/** The rules behind these that the record does not name, because they got in the way later. */
export function unrecordedRules(record: DeletionRecord, found: readonly (Hold | Doubt)[]): HoldingRule[] {
  const recorded = new Set(record.rules.map(({ uid }) => uid));
  return rulesOf(found).filter(({ identity }) => !recorded.has(identity.uid));
}

/**
 * The same request, waiting for these rules too, and for no longer than before. Left out of the record, a rule could be
 * edited or deleted without voiding it, and that would be what deletes the object.
 */
export function withRules(record: DeletionRecord, rules: readonly HoldingRule[], key: Buffer): DeletionRecord {
  const { signature: _, ...before } = record;
  const within = shortestWithin(rules.filter(({ replay }) => replay));
  const expires = Math.min(Date.parse(record.expires), Date.parse(record.at) + 1000 + within);
  const unsigned = { ...before, expires: timestamp(expires), rules: [...record.rules, ...rules.map(recordedRule)] };
  return { ...unsigned, signature: sign(unsigned, key) };
}

function shortestWithin(rules: readonly HoldingRule[]): number {
  return Math.min(...rules.map(({ replay }) => replay?.withinMs ?? 0));
}

function recordedRule({
  identity: { kind, namespace, name, uid },
  digest,
}: HoldingRule): DeletionRecord['rules'][number] {
  return { kind, ...(namespace && { namespace }), name, uid, digest };
}

export function ownersOf(object: KubeObject): string[] {
  return (object.metadata.ownerReferences ?? []).map(({ uid }) => uid).sort();
}

export function isSignedWith({ signature, ...unsigned }: DeletionRecord, key: Buffer): boolean {
  return isSameSignature(signature, sign(unsigned, key));
}

/** The parts of a review's DeleteOptions that a replay repeats, each only if it was sent. */
export function recordedOptions(options: unknown): RecordedOptions {
  const { propagationPolicy, orphanDependents, gracePeriodSeconds } = isRecord(options) ? options : {};
  return {
    ...(typeof propagationPolicy === 'string' && { propagationPolicy }),
    ...(typeof orphanDependents === 'boolean' && { orphanDependents }),
    ...(typeof gracePeriodSeconds === 'number' && { gracePeriodSeconds }),
  };
}

/** A merge patch that writes the record, or with null removes it, on this very version of the object. */
export function recordPatch(
  { metadata: { uid, resourceVersion } }: KubeObject,
  record: DeletionRecord | null,
): { readonly metadata: object } {
  const labels = { [BLOCKED_LABEL]: record && 'true' };
  const annotations = { [RECORD_ANNOTATION]: record && JSON.stringify(record) };
  return { metadata: { uid, resourceVersion, labels, annotations } };
}

function sign(unsigned: Omit<DeletionRecord, 'signature'>, key: Buffer): string {
  return signatureOf(key, 'blocked-deletion', unsigned);
}
