import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../kube/errors.ts';
import type { WatchContext } from '../../kube/list-watch.ts';
import { againAfter, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { SharedSecret, type SecretContent, type SecretReconciler } from '../shared-secret.ts';
import { decodeKeyring, encodeKeyring, servingCertificateOf, type Keyring } from './keyring.ts';
import { canonicalHost } from './pem.ts';
import { nextStep, repair, takeStep, type CertificateSpec, type Step } from './renewal.ts';
import { CurrentCertificate, type CertificateSource } from './source.ts';

export const TLS_SECRET = 'kubehold-tls';

/** On the Secret, `certificate` or `ca` has the leader renew that now. The leader then removes it. */
const RENEW_ANNOTATION = 'kubehold.io/renew';

export interface ManagedCertificates extends CertificateSource {
  /** Renews and rotates until the term ends. `isTrusted` says whether the API server has that bundle in force. */
  renewWhileLeader(term: AbortSignal, isTrusted: (caBundle: string) => boolean): void;
}

interface State {
  readonly keyring: Keyring;
  /** The value of the renew annotation. */
  readonly request: string | undefined;
}

/** Certificates count in whole seconds, so a shorter one could be due for renewal as it is made. */
const SHORTEST_LIFETIME_MS = 3_000;

/** `isTrusted` reads memory only, and is asked only in the middle of a rotation. */
const TRUST_POLL_MS = 200;

/** Timers stand still while a machine sleeps, and the wall clock can be set. Looking at it costs no request. */
const LONGEST_SLEEP_MS = 60_000;

/** A CA and a serving certificate that all replicas share through a Secret. Any replica repairs; the leader renews. */
export async function openManagedCertificates(
  context: WatchContext,
  options: CertificateSpec & { readonly namespace: string },
): Promise<ManagedCertificates> {
  if (options.hosts.length === 0) throw new Error('a serving certificate needs at least one host');
  if (!(Math.min(options.lifetimeMs, options.caLifetimeMs) >= SHORTEST_LIFETIME_MS)) {
    throw new Error(`a certificate's lifetime must be at least ${SHORTEST_LIFETIME_MS / 1000}s`);
  }
  const spec = { ...options, hosts: options.hosts.map(canonicalHost) };
  const secret = new SharedSecret<State>(context, { namespace: options.namespace, name: TLS_SECRET });
  await secret.follow(async (stored, inUse) => desiredSecret(stored, await recover(context, spec, stored, inUse)));

  const source = new CurrentCertificate(servingCertificateOf(secret.value.keyring));
  secret.onUpdate(() => source.set(servingCertificateOf(secret.value.keyring)));
  return {
    current: () => source.current(),
    onChange: source.onChange,
    renewWhileLeader: (term, isTrusted) => renewWhileLeader({ ...context, signal: term }, secret, spec, isTrusted),
  };
}

function renewWhileLeader(
  context: WatchContext,
  secret: SharedSecret<State>,
  spec: CertificateSpec,
  isTrusted: (caBundle: string) => boolean,
): void {
  const { log, signal } = context;
  const client = context.client.until(signal);
  // Not stored: a new leader waits out the margin again, which is only slower.
  let trust: { readonly next: string; readonly since: number } | undefined;

  const plan = (keyring: Keyring): ReturnType<typeof nextStep> => {
    const next = keyring.next?.cert;
    if (!next || !isTrusted(servingCertificateOf(keyring).caBundle)) trust = undefined;
    else if (trust?.next !== next) trust = { next, since: Date.now() };
    return nextStep(keyring, spec, trust?.since);
  };

  const requestedStep = ({ keyring, request }: State): Step | undefined => {
    if (request === 'certificate') return 'renew-leaf';
    if (request === 'ca') return keyring.next ? undefined : 'publish-ca';
    log.warn({ secret: TLS_SECRET, value: request }, `ignoring ${RENEW_ANNOTATION}: it must be "certificate" or "ca"`);
    return undefined;
  };

  const reconcile = async (): Promise<Outcome> => {
    const waitMs = plan(secret.value.keyring).at - Date.now();
    if (waitMs > 0 && secret.value.request === undefined) {
      return againAfter(Math.min(waitMs, secret.value.keyring.next ? TRUST_POLL_MS : LONGEST_SLEEP_MS));
    }
    let step: Step | undefined;
    await secret.update(client, async (stored, inUse) => {
      const state = await recover(context, spec, stored, inUse);
      const due = plan(state.keyring);
      if (state.request === undefined) step = due.at <= Date.now() ? due.step : undefined;
      else step = requestedStep(state);
      const keyring = step ? await takeStep(state.keyring, step, spec, Date.now()) : state.keyring;
      return desiredSecret(stored, { keyring, request: undefined });
    });
    if (step) log.info({ secret: TLS_SECRET, step }, 'certificates changed');
    return againAfter(0);
  };

  const queue = new WorkQueue({ ...context, name: 'certificates', reconcile });
  secret.onUpdate(() => queue.add(TLS_SECRET), signal);
  queue.add(TLS_SECRET);
}

/** What is stored, if it is whole. Otherwise what is in use, which the API server already trusts. */
async function recover(
  { log }: WatchContext,
  spec: CertificateSpec,
  stored: SecretContent,
  inUse: State | undefined,
): Promise<State> {
  const { usable, damage } = decodeKeyring(stored.data);
  const isEmpty = Object.keys(stored.data).length === 0;
  if (damage.length > 0 && (inUse || !isEmpty)) {
    const cause = isEmpty ? 'it is gone or empty' : damage.map(messageOf).join('; ');
    log.warn({ secret: TLS_SECRET, cause }, 'rebuilding the TLS Secret');
  }
  const found = damage.length > 0 ? (inUse?.keyring ?? usable) : usable;
  return { keyring: await repair(found, spec, Date.now()), request: stored.annotations[RENEW_ANNOTATION] };
}

function desiredSecret(stored: SecretContent, value: State): Awaited<ReturnType<SecretReconciler<State>>> {
  const { [RENEW_ANNOTATION]: _request, ...otherAnnotations } = stored.annotations;
  // Entries that we do not know may be a later release's, and two releases run side by side during an upgrade.
  const otherData = Object.entries(stored.data).filter(([name]) => !/^(next|retired)\./.test(name));
  const store = {
    data: { ...Object.fromEntries(otherData), ...encodeKeyring(value.keyring) },
    annotations: value.request === undefined ? otherAnnotations : stored.annotations,
  };
  return isDeepStrictEqual(store, stored) ? { value } : { value, store };
}
