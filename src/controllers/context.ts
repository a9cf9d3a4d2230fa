import type { Logger } from 'pino';
import type { Archive } from '../archive/archive.ts';
import type { SigningKey } from '../installation/signing-key.ts';
import type { WatchContext } from '../kube/list-watch.ts';
import type { Events } from '../reporting/events.ts';
import type { Metrics } from '../reporting/metrics.ts';
import type { Boundaries } from '../views/snapshot.ts';
import type { WatchedCluster } from '../views/watched-cluster.ts';

/** What a controller has for one term as leader. When the term ends, `signal` aborts and `client` stops working. */
export interface ControllerContext extends WatchContext {
  readonly cluster: WatchedCluster;
  readonly boundaries: Boundaries;
  readonly signingKey: SigningKey;
  readonly events: Events;
  readonly archive: Archive;
  readonly metrics: Metrics;
  /** One line for each thing that Kubehold deletes or releases, whatever the log level. */
  readonly audit: Logger;
}

/** Wakes a key when this topic is announced. See `Wakeups`. */
export type Subscribe = (topic: string) => void;
