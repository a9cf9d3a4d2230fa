import type { HookScope, Route } from '../installation/hook-path.ts';
import { isProbe, PROBE_NAME, probeEcho } from '../installation/probe.ts';
import { messageOf } from '../kube/errors.ts';
import { isTerminating, type KubeObject } from '../kube/objects.ts';
import { isRuleKind } from '../policy/compile.ts';
import { plainText } from '../reporting/text.ts';
import { asksToApprove, reviewApproval } from './approving.ts';
import { ARCHIVING, MUST_ARCHIVE } from './archiving.ts';
import { secondsSpentOn, type Backend, type Call, type Reporters, type WriteReviewer } from './backend.ts';
import { reviewClaimedUpdate } from './claim-keeping.ts';
import { CollectionDeletes } from './collection-deletes.ts';
import { reviewDeletion } from './deletion.ts';
import { reviewInjection } from './injection.ts';
import { reviewQueuedUpdate } from './queued-updates.ts';
import { reviewReferences } from './references.ts';
import { ENFORCING, REPORTING, type Responder } from './responder.ts';
import { isDeletion, isDryRun, type ReviewRequest } from './review.ts';
import { reviewRuleWrite } from './rule-writes.ts';
import { ALLOWED, invalid, type Verdict } from './verdict.ts';

/** By the scope of the webhook that is asking. Any other, and a bare route, enforces. */
const RESPONDERS: Partial<Record<HookScope, Responder>> = {
  report: REPORTING,
  archive: ARCHIVING,
  'must-archive': MUST_ARCHIVE,
};

/** The webhooks that are for one sort of write alone. */
const WRITE_REVIEWERS: Partial<Record<HookScope, WriteReviewer>> = {
  claims: reviewClaimedUpdate,
  references: reviewReferences,
  queued: reviewQueuedUpdate,
};

/** Turns reviews into verdicts. It knows nothing of HTTP. */
export class Admission {
  readonly #backend: Backend;
  readonly #reporters: Reporters;
  readonly #collections = new CollectionDeletes();

  constructor(backend: Backend, reporters: Reporters) {
    this.#backend = backend;
    this.#reporters = reporters;
  }

  /** Never rejects. */
  async review(route: Route, call: Call): Promise<Verdict> {
    const { operation, object, oldObject } = call.request;
    try {
      if (route === 'validate' && isDeletion(call.request)) {
        if (oldObject && isTerminating(oldObject)) return ALLOWED;
        const context = await this.#backend(call);
        const interruption = context.authority && this.#collections.interruption(call);
        if (interruption) {
          this.#reportUnjudged(call, 'waiting', 'its collection delete was about to time out');
          return interruption;
        }
        return await responderFor(call).answer(call, context, await reviewDeletion(call, context), this.#reporters);
      }
      return object && (operation === 'CREATE' || operation === 'UPDATE')
        ? await this.#reviewWrite(route, call, object)
        : ALLOWED;
    } catch (error) {
      return this.giveUp(route, call, messageOf(error));
    }
  }

  /** The verdict on a review that cannot be dealt with at all. */
  giveUp(route: Route, call: Call, cause: string): Verdict {
    this.#reportUnjudged(call, 'undecided', cause);
    const { resource, namespace, name } = objectIn(call.request);
    const problem = `Kubehold could not decide on ${resource} ${[namespace, name].filter(Boolean).join('/')}: ${cause}.`;
    return responderFor(call).giveUp(plainText(problem), route, this.#reporters.metrics);
  }

  #reportUnjudged(call: Call, outcome: 'undecided' | 'waiting', cause: string): void {
    const { request } = call;
    const { audit, metrics } = this.#reporters;
    const { operation, userInfo, uid } = request;
    if (isDeletion(request)) metrics.decision(outcome, secondsSpentOn(call), isDryRun(request));
    audit.info(
      {
        audit: 'decision',
        outcome,
        operation,
        object: objectIn(request),
        user: userInfo.username,
        request: uid,
        cause,
      },
      outcome,
    );
  }

  async #reviewWrite(route: Route, call: Call, object: KubeObject): Promise<Verdict> {
    if (isProbe(object)) {
      if (!call.request.dryRun) return invalid(`metadata.name: ${PROBE_NAME} is reserved`);
      return { allowed: true, warnings: [probeEcho(route, call.path?.stamp ?? '')] };
    }
    const reviewer = writeReviewerFor(route, call, object);
    return reviewer ? reviewer(call, await this.#backend(call), object, this.#reporters) : ALLOWED;
  }
}

/** A collection delete's reviews have no name of their own. */
function objectIn({ resource, namespace, name, oldObject }: ReviewRequest): Record<string, string | undefined> {
  return { resource: resource.resource, namespace, name: name ?? oldObject?.metadata.name };
}

function responderFor({ path }: Call): Responder {
  return (path && RESPONDERS[path.scope]) ?? ENFORCING;
}

function writeReviewerFor(route: Route, { path, request }: Call, object: KubeObject): WriteReviewer | undefined {
  const dedicated = path && WRITE_REVIEWERS[path.scope];
  if (dedicated) return dedicated;
  if (route === 'mutate') return asksToApprove(request) ? reviewApproval : reviewInjection;
  return isRuleKind(object) ? reviewRuleWrite : undefined;
}
