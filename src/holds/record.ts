import { createHmac, timingSafeEqual } from 'node:crypto';
import { canonicalJson } from '../api/digest.ts';
import { BLOCKED_LABEL, RECORD_ANNOTATION } from '../api/names.ts';
import { DeletionRecord, type RecordedOptions } from '../api/record.ts';
import { validated } from '../api/validation.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import { timestamp } from '../kube/time.ts';
import type { HoldingRule } from './hold.ts';

export const BLOCKED_SELECTOR = `${BLOCKED_LABEL}=true`;

/** At under 400 bytes a rule, this keeps a record within the 256 KiB that an object's annotations may take. */
export const MAX_RECORDED_RULES = 500;

export interface Request {
  readonly user: string;
  readonly options: RecordedOptions;
  readonly now: number;
}

/** All of `rules` must allow replay. */
export function makeRecord(
  object: KubeObject,
  rules: readonly HoldingRule[],
  request: Request,
  key: Buffer,
): DeletionRecord {
  const withinMs = Math.min(...rules.map(({ replay }) => replay?.withinMs ?? 0));
  const unsigned = {
    v: 1 as const,
    uid: object.metadata.uid,
    user: request.user,
    at: timestamp(request.now),
    // Rounded up, so that the deletion stays queued for at least `within`.
    expires: timestamp(Math.ceil((request.now + withinMs) / 1000) * 1000),
    owners: ownersOf(object),
    rules: rules.map(({ identity: { kind, namespace, name, uid }, digest }) => ({
      kind,
      ...(namespace && { namespace }),
      name,
      uid,
      digest,
    })),
    options: request.options,
  };
  return { ...unsigned, signature: sign(unsigned, key) };
}

export function ownersOf(object: KubeObject): string[] {
  return (object.metadata.ownerReferences ?? []).map(({ uid }) => uid).sort();
}

/** Undefined for anything but a well-formed record. It may still be forged. */
export function parseRecord(text: string | undefined): DeletionRecord | undefined {
  if (text === undefined) return undefined;
  try {
    const record = validated(DeletionRecord, JSON.parse(text), []);
    return Number.isNaN(Date.parse(record.at) + Date.parse(record.expires)) ? undefined : record;
  } catch {
    return undefined;
  }
}

export function isLabelled(object: KubeObject): boolean {
  return object.metadata.labels?.[BLOCKED_LABEL] === 'true';
}

/** The record that the object appears to carry for itself. Only `judgeRecord` can say whether it may be acted on. */
export function queuedRecord(object: KubeObject): DeletionRecord | undefined {
  const record = isLabelled(object) ? parseRecord(object.metadata.annotations?.[RECORD_ANNOTATION]) : undefined;
  return record?.uid === object.metadata.uid ? record : undefined;
}

export function isSignedWith({ signature, ...unsigned }: DeletionRecord, key: Buffer): boolean {
  const given = Buffer.from(signature);
  const expected = Buffer.from(sign(unsigned, key));
  return given.length === expected.length && timingSafeEqual(given, expected);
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
export function recordPatch({ metadata: { uid, resourceVersion } }: KubeObject, record: DeletionRecord | null): object {
  const labels = { [BLOCKED_LABEL]: record && 'true' };
  const annotations = { [RECORD_ANNOTATION]: record && JSON.stringify(record) };
  return { metadata: { uid, resourceVersion, labels, annotations } };
}

function sign(unsigned: Omit<DeletionRecord, 'signature'>, key: Buffer): string {
  return createHmac('sha256', key)
    .update(`blocked-deletion\n${canonicalJson(unsigned)}`)
    .digest('base64url');
}
