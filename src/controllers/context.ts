import type { Logger } from 'pino';
import type { Situation } from '../holds/situation.ts';
import type { WatchContext } from '../kube/list-watch.ts';
import type { RuleBook } from '../policy/rule-book.ts';
import type { Events } from '../reporting/events.ts';
import type { Metrics } from '../reporting/metrics.ts';
import type { View } from '../views/view.ts';
import type { WatchedCluster } from '../views/watched-cluster.ts';
import type { SigningKey } from './signing-key.ts';

export type Boundaries = Pick<Situation, 'ownNamespace' | 'excludedNamespaces'>;

/** What a controller has for one term as leader. When the term ends, `signal` aborts and `client` stops working. */
export interface ControllerContext extends WatchContext {
  readonly cluster: WatchedCluster;
  readonly boundaries: Boundaries;
  readonly signingKey: SigningKey;
  readonly events: Events;
  readonly metrics: Metrics;
  /** One line for each thing that Kubehold deletes or releases, whatever the log level. */
  readonly audit: Logger;
}

export function situationOf({ ownNamespace, excludedNamespaces }: Boundaries, rules: RuleBook, view: View): Situation {
  return { ownNamespace, excludedNamespaces, rules, view, now: Date.now() };
}
