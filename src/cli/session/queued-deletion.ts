import { formatDuration } from '../../api/duration.ts';
import { queuedRecord, type RecordedOptions } from '../../api/record.ts';
import { judgeRecord } from '../../decisions/record-validity.ts';
import { isTerminating, type KubeObject } from '../../kube/objects.ts';
import { titleOf } from '../terminal/names.ts';
import type { Examiner } from './examiner.ts';

export interface QueuedDeletion {
  /** Only `queued` leads to a deletion. */
  readonly state: 'queued' | 'expired' | 'void';
  /** Why it is void. */
  readonly why: string | null;
  readonly user: string | null;
  readonly at: string | null;
  readonly expires: string | null;
  readonly options: RecordedOptions;
}

/** What the object's record says. Only the server has the key to check its signature. */
export async function queuedDeletion(examiner: Examiner, object: KubeObject): Promise<QueuedDeletion | undefined> {
  if (isTerminating(object)) return undefined;
  const { snapshot, caveats } = examiner;
  const what = `whether the queued deletion of ${titleOf(object)} still stands`;
  const judged = await examiner.attempt(what, judgeRecord(snapshot, { object, whole: false }, undefined));
  if (judged?.is === 'absent' || judged?.is === 'cancelled') return undefined;
  const record = queuedRecord(object);
  // A policy that the caller may not read looks deleted, which must not pass for "it will not happen".
  const mayBeUnseen = caveats.notChecked.size > 0 && record?.rules.some(({ uid }) => !snapshot.rules.get(uid));
  const why = judged?.is === 'void' && !mayBeUnseen ? judged.why : null;
  const { user = null, at = null, expires = null, options = {} } = record ?? {};
  return { state: why ? 'void' : judged?.is === 'expired' ? 'expired' : 'queued', why, user, at, expires, options };
}

export function describeQueued({ state, why, user, at, expires }: QueuedDeletion): string {
  if (state === 'void') return `A deletion was queued, but is void: ${why}.`;
  const asked = `${user} asked for its deletion ${ageOf(at)} ago.`;
  return state === 'expired' ? `${asked} That has expired.` : `${asked} That expires in ${timeUntil(expires)}.`;
}

export function ageOf(time: string | null): string {
  return time ? formatDuration(Date.now() - Date.parse(time)) : '-';
}

export function timeUntil(time: string | null): string {
  return time ? formatDuration(Date.parse(time) - Date.now()) : '-';
}
