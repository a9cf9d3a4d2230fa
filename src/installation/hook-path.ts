export type Route = 'validate' | 'mutate';

/**
 * Which rules a webhook asks: those that refuse, those that only report, or ArchivePolicies under Ignore or Fail.
 * `queued` asks none: it is for the updates of queued objects. Under `Sealed`, `references` is for the writes of
 * referrers, and `claims` for the updates of their targets.
 */
const SCOPES = ['enforce', 'report', 'archive', 'must-archive', 'queued', 'references', 'claims'] as const;
export type HookScope = (typeof SCOPES)[number];

/** What follows the route in a registered webhook's path. The API server wants each segment to be a DNS name. */
export interface HookPath {
  /** Unguessable. A review that arrives with it comes from somebody who can read the webhook configuration. */
  readonly token: string;
  /** The rules that were registered, so that a replica can tell that it is behind; or `CHANGING`. */
  readonly revision: string;
  /** Echoed to the probe, which so learns that it has reached the webhook that is meant for it. */
  readonly stamp: string;
  readonly scope: HookScope;
  /** Tells apart the webhooks that review deletions, several of which can be called for one. */
  readonly number?: number | undefined;
}

export function formatHookPath(route: Route, { token, revision, stamp, scope, number }: HookPath): string {
  return `/${route}/${token}/${revision}/${stamp}${number === undefined ? '' : `.${number}`}/${scope}`;
}

/** Takes a path, or a URL, with or without a query. */
export function parseHookPath(path: string): HookPath | undefined {
  const match = /\/(?:validate|mutate)\/([^/]+)\/([^/]+)\/([^/]+?)(?:\.(\d{1,3}))?\/([a-z-]+)(?:\?|$)/.exec(path);
  const [, token = '', revision = '', stamp = '', number, name] = match ?? [];
  const scope = SCOPES.find((known) => known === name);
  return scope && { token, revision, stamp, scope, number: number === undefined ? undefined : Number(number) };
}
