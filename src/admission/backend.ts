import type { Logger } from 'pino';
import type { Archive } from '../archive/archive.ts';
import type { Spender } from '../decisions/budgets/spender.ts';
import type { Cluster } from '../decisions/decision.ts';
import type { HookPath } from '../installation/hook-path.ts';
import type { PathTokens } from '../installation/path-tokens.ts';
import { CHANGING, revisionReader } from '../installation/published-revision.ts';
import type { SigningKey } from '../installation/signing-key.ts';
import { isAllowed } from '../kube/access.ts';
import { FIELD_MANAGER, type KubeClient } from '../kube/client.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import { before } from '../kube/time.ts';
import type { RuleBook } from '../policy/rule-book.ts';
import type { Events } from '../reporting/events.ts';
import type { Metrics } from '../reporting/metrics.ts';
import type { FileView } from '../views/file-view.ts';
import { snapshotOf, type Boundaries } from '../views/snapshot.ts';
import type { WatchedCluster } from '../views/watched-cluster.ts';
import type { Claimer } from './claimer.ts';
import type { ReviewRequest } from './review.ts';
import type { Verdict } from './verdict.ts';

/** One review, as it arrived. */
export interface Call {
  readonly request: ReviewRequest;
  /** Undefined on a bare route. */
  readonly path: HookPath | undefined;
  /** On the clock of `performance.now()`. */
  readonly began: number;
  /** When reading must end so that the answer is still in time, on the same clock. */
  readonly deadline: number;
}

export function secondsSpentOn({ began }: Call): number {
  return (performance.now() - began) / 1000;
}

/** What acting on a review takes. Only a review that came from the API server is given it. */
export interface Authority {
  readonly client: KubeClient;
  readonly signingKey: SigningKey;
  readonly events: Events;
  readonly spender: Spender;
  readonly archive: Archive;
  readonly claimer: Claimer;
  /** The user name of Kubehold's own requests. */
  readonly self: string;
}

export interface ReviewContext {
  readonly cluster: Cluster;
  readonly authority: Authority | undefined;
}

export interface Reporters {
  readonly audit: Logger;
  readonly metrics: Metrics;
}

/** Reviews a CREATE or an UPDATE. `sent` is the object that it would store. */
export type WriteReviewer = (
  call: Call,
  context: ReviewContext,
  sent: KubeObject,
  reporters: Reporters,
) => Verdict | Promise<Verdict>;

/** Where a review's answer comes from. Throws if the rules cannot be had. */
export type Backend = (call: Call) => ReviewContext | Promise<ReviewContext>;

export function fileBackend(view: FileView, boundaries: Boundaries): Backend {
  return () => ({ cluster: snapshotOf(boundaries, view.rules, view), authority: undefined });
}

export function clusterBackend(
  watched: WatchedCluster,
  tokens: PathTokens,
  boundaries: Boundaries,
  authority: Authority,
): Backend {
  const readRevision = revisionReader(authority.client);
  const rulesAt = (revision: string | undefined): RuleBook | Promise<RuleBook> =>
    revision === undefined ? watched.rules.read() : watched.rules.atLeast(revision);
  const registered = ({ revision }: HookPath): RuleBook | Promise<RuleBook> =>
    revision === CHANGING ? readRevision().then(rulesAt) : rulesAt(revision);
  return async ({ request, path, deadline }) => {
    const inTime = <T>(value: T | Promise<T>): T | Promise<T> =>
      value instanceof Promise ? before(deadline, value) : value;
    const isAuthentic = path !== undefined && (await inTime(tokens.isAuthentic(path.token)));
    // An unknown token may yet be an API server's that is behind, and its revision cannot be believed.
    const current = isAuthentic ? registered(path) : path && watched.rules.read();
    const rules = await inTime(current ?? watched.rules.book());
    const cluster: Cluster = {
      rules,
      view: watched.live({ deadline }, request.operation === 'DELETE' ? (request.oldObject ?? undefined) : undefined),
      cachedView: watched.watched({ deadline }),
      sealed: { index: watched.sealedIndex, writes: watched.writes, liveView: () => watched.live({ deadline }) },
      confirmUsages: true,
      now: Date.now(),
      ownNamespace: boundaries.ownNamespace,
      excludedNamespaces: boundaries.excludedNamespaces,
      signingKey: isAuthentic ? authority.signingKey.current() : undefined,
      isAllowed: isAuthentic
        ? (action, user) => before(deadline, isAllowed(authority.client, action, user))
        : undefined,
    };
    return { cluster, authority: isAuthentic ? authority : undefined };
  };
}

/**
 * Whether a deletion is a replay, a cleanup or a teardown. The name alone would not do: on a developer's machine,
 * Kubehold may run as the same user as kubectl, which never sends a UID precondition.
 */
export function isOwnDeletion(request: ReviewRequest, { self }: Authority): boolean {
  return request.userInfo.username === self && isByUid(request);
}

export function isByUid({ options }: ReviewRequest): boolean {
  const preconditions = options?.['preconditions'];
  return isRecord(preconditions) && preconditions['uid'] !== undefined;
}

/** As `isOwnDeletion`, for a write. Here it is the field manager that tells Kubehold from kubectl. */
export function isOwnWrite({ userInfo, options }: ReviewRequest, authority: Authority | undefined): boolean {
  return userInfo.username === authority?.self && options?.['fieldManager'] === FIELD_MANAGER;
}
