import type { JsonPatchOperation } from '../kube/client.ts';
import { REVIEW_API_VERSION } from './review.ts';

export interface Verdict {
  readonly allowed: boolean;
  readonly status?: {
    readonly code: number;
    readonly reason: string;
    readonly message: string;
    readonly details?: { readonly retryAfterSeconds: number };
  };
  /** The API server drops one that has a line break. */
  readonly warnings?: readonly string[];
  readonly auditAnnotations?: Readonly<Record<string, string>>;
  readonly patch?: readonly JsonPatchOperation[];
}

export const ALLOWED: Verdict = { allowed: true };

function denial(code: number, reason: string): (message: string) => Verdict {
  return (message) => ({ allowed: false, status: { code, reason, message } });
}

export const held = denial(409, 'Conflict');

/** `kubectl drain` waits on a 429, and gives up on a 409. */
export const heldFromEviction = denial(429, 'TooManyRequests');

/** Clients try again by themselves only if they are told when. */
export function heldForNow(message: string, retryAfterSeconds = 1): Verdict {
  return { allowed: false, status: { code: 429, reason: 'TooManyRequests', message, details: { retryAfterSeconds } } };
}

export const undecided = denial(503, 'ServiceUnavailable');

/** Not 422, for which kubectl prints the causes instead of the message. */
export const invalid = denial(400, 'BadRequest');

export const forbidden = denial(403, 'Forbidden');

export function encodeVerdict(uid: string, { allowed, status, warnings, auditAnnotations, patch }: Verdict): string {
  const encoded = patch && Buffer.from(JSON.stringify(patch)).toString('base64');
  const response = {
    uid,
    allowed,
    status,
    warnings,
    auditAnnotations,
    patchType: patch && 'JSONPatch',
    patch: encoded,
  };
  return JSON.stringify({ apiVersion: REVIEW_API_VERSION, kind: 'AdmissionReview', response });
}
