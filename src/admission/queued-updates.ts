import { BLOCKED_LABEL, RECORD_ANNOTATION } from '../api/names.ts';
import { queuedRecord } from '../api/record.ts';
import { whyWantedAgain } from '../decisions/wanted-again.ts';
import { annotationPatch } from '../kube/annotation-patch.ts';
import { describeObject, identityOf, isTerminating, type KubeObject } from '../kube/objects.ts';
import { plainText } from '../reporting/text.ts';
import { isOwnWrite, type Call, type Reporters, type ReviewContext } from './backend.ts';
import { ALLOWED, type Verdict } from './verdict.ts';

/** Takes the record off an object that is wanted again, as part of the very update that shows it. */
export function reviewQueuedUpdate(
  { request }: Call,
  { authority }: ReviewContext,
  sent: KubeObject,
  { audit, metrics }: Reporters,
): Verdict {
  const { oldObject: stored, userInfo, options, dryRun, subResource } = request;
  const record = stored && !subResource && !isTerminating(stored) && queuedRecord(stored);
  const { labels = {}, annotations = {}, resourceVersion } = sent.metadata;
  if (!stored || !record || !(BLOCKED_LABEL in labels && RECORD_ANNOTATION in annotations)) return ALLOWED;
  const manager = typeof options?.['fieldManager'] === 'string' ? options['fieldManager'] : undefined;
  if (isOwnWrite(request, authority)) return ALLOWED;
  const why = whyWantedAgain(stored, sent, manager);
  if (!why) return ALLOWED;

  const object = identityOf(stored);
  // An update of an older version is about to fail with a conflict.
  const isCurrent = !resourceVersion || resourceVersion === stored.metadata.resourceVersion;
  if (authority && !dryRun && isCurrent) {
    const cause = `${userInfo.username} wants the object again: ${why}`;
    metrics.replay('void');
    audit.info({ audit: 'replay', outcome: 'void', object, cause }, `replay of ${describeObject(object)}: void`);
    authority.events.emit(object, 'Warning', 'DeletionVoided', `An update drops the queued deletion. ${cause}.`);
  }
  return {
    allowed: true,
    warnings: [plainText(`This drops the queued deletion of ${describeObject(object)}: ${why}.`)],
    patch: [
      { op: 'remove', path: `/metadata/labels/${BLOCKED_LABEL.replace('/', '~1')}` },
      ...annotationPatch(sent, { [RECORD_ANNOTATION]: undefined }),
    ],
  };
}
