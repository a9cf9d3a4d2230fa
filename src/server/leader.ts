import { once } from 'node:events';
import { runMemberStatus } from '../controllers/antrea/member-status.ts';
import { runArchiveSweeper } from '../controllers/archive-sweeper.ts';
import { runClaimSweeper } from '../controllers/claim-sweeper.ts';
import type { ControllerContext } from '../controllers/context.ts';
import { runFinalizers } from '../controllers/finalizers/finalizers.ts';
import { runFreezeReport } from '../controllers/freeze.ts';
import type { PublisherOptions } from '../controllers/registration/publisher.ts';
import { Registration } from '../controllers/registration/registration.ts';
import { lastGuardedResources } from '../controllers/replay/queued-objects.ts';
import { Replay } from '../controllers/replay/replay.ts';
import { runRestorer } from '../controllers/restore/restorer.ts';
import { runPolicyStatus } from '../controllers/status.ts';
import { runTeardown } from '../controllers/teardown.ts';
import { runUsages } from '../controllers/usage/usage-controller.ts';
import type { ManagedCertificates } from '../installation/certificates/managed.ts';
import type { CertificateSource } from '../installation/certificates/source.ts';

export interface LeaderOptions extends PublisherOptions {
  readonly certificates: CertificateSource | ManagedCertificates;
  /** Undefined: Antrea's member status is not Kubehold's job. */
  readonly antreaMemberTimeoutMs: number | undefined;
}

/** Runs every controller for one term. */
export async function lead(context: ControllerContext, options: LeaderOptions): Promise<void> {
  const { signal, metrics, cluster } = context;
  const { certificates, antreaMemberTimeoutMs: timeoutMs } = options;
  const ended = once(signal, 'abort');
  // This replica's watches may be behind the last leader's, whose registration must not be taken back.
  await cluster.rules.catchUp();
  const guarded = await lastGuardedResources(context);
  if (signal.aborted) return;
  const replay = new Replay(context, guarded);
  const registration = new Registration(context, certificates, options);
  runPolicyStatus(context, registration);
  runUsages({ ...context, registration, replay });
  runFinalizers(context, registration);
  runTeardown(context);
  runFreezeReport(context);
  runArchiveSweeper(context);
  runClaimSweeper(context);
  runRestorer(context);
  if (timeoutMs !== undefined) runMemberStatus(context, { timeoutMs });
  if ('renewWhileLeader' in certificates)
    certificates.renewWhileLeader(signal, (bundle) => registration.isTrusted(bundle));
  metrics.setLeader(true);
  await ended;
  metrics.setLeader(false);
  metrics.observe({ queuedSince: undefined, restoresDue: undefined, terminatingSince: undefined });
}
