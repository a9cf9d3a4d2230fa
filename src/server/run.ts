import { once, setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { Admission } from '../admission/admission.ts';
import { startWebhookServer } from '../admission/webhook-server.ts';
import { parseCertificates } from '../installation/certificates/pem.ts';
import { messageOf } from '../kube/errors.ts';
import { pause } from '../kube/time.ts';
import { Metrics } from '../reporting/metrics.ts';
import { keepHeapSmall, keepResponsesFast } from './heap.ts';
import { openLogs } from './log.ts';
import { startOpsServer } from './ops-server.ts';
import type { ServeOptions } from './options.ts';
import type { Replica, ServerContext } from './replica.ts';

/** Serves until SIGTERM or SIGINT, then drains and exits. */
export async function runServer(options: ServeOptions): Promise<void> {
  const { host, namespace, logLevel } = options;
  const { log, audit, close: closeLogs } = openLogs(logLevel);
  keepHeapSmall();
  keepResponsesFast();
  const metrics = new Metrics();
  const boundaries = {
    ownNamespace: namespace,
    excludedNamespaces: new Set([...options.excludeNamespaces, namespace]),
  };
  if (options.from !== undefined && options.role === 'controller')
    throw new Error('--role controller needs a cluster, and with --from there is none');
  const clientCa = options.clientCa === undefined ? undefined : await readClientCa(options.clientCa);

  const stopping = new AbortController();
  const stopped = new AbortController();
  setMaxListeners(0, stopped.signal);
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stopping.abort());
  const asked = once(stopping.signal, 'abort');

  let whyNotReady: string | undefined = 'starting';
  const ops = await startOpsServer({ host, port: options.opsPort, metrics, whyNotReady: () => whyNotReady });
  const replica = await Promise.race([
    open({ options, boundaries, log, audit, metrics, signal: stopped.signal }),
    asked,
  ]);
  if (!Array.isArray(replica)) {
    const { backend, certificates, onFailedCall } = replica;
    metrics.observe({ certificateExpiresAt: () => certificates.current().expiresAt });
    const admission = new Admission(backend, { audit, metrics });
    const serving = { host, port: options.port, certificates, clientCa, admission, metrics, onFailedCall };
    const webhook = options.role === 'controller' ? undefined : await startWebhookServer(serving);
    whyNotReady = undefined;
    log.info({ host, port: webhook?.port, opsPort: (ops.address() as AddressInfo).port, role: options.role }, 'ready');
    const controllers = replica.run?.(stopping.signal);

    await asked;
    log.info('shutting down');
    whyNotReady = 'shutting down';
    webhook?.drain();
    // The API server goes on calling until it has seen the endpoint go.
    await Promise.all([controllers, webhook && pause(options.shutdownDelay)]);
    await webhook?.close();
  }
  stopped.abort();
  log.info('stopped');
  await closeLogs();
  process.exit(0);
}

async function readClientCa(file: string): Promise<string> {
  const pem = await readFile(file, 'utf8').catch((cause: unknown) => {
    throw new Error(`--client-ca cannot be read: ${messageOf(cause)}`, { cause });
  });
  parseCertificates(pem, `--client-ca ${file}`);
  return pem;
}

async function open(server: ServerContext): Promise<Replica> {
  const { from } = server.options;
  if (from !== undefined) return (await import('./from-files.ts')).openFiles(server, from);
  return (await import('./from-cluster.ts')).openCluster(server);
}
