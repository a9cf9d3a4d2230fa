// Speaks to the webhook directly, as the API server or an impostor would.
import { KeyObject, randomUUID, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';

export const VALIDATING = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'kubehold' },
};
export const MUTATING = { ...VALIDATING, kind: 'MutatingWebhookConfiguration' };

/** An AdmissionReview of an operation on an object. */
export function reviewOf(operation, object, more = {}) {
  const [version, group = ''] = object.apiVersion.split('/').toReversed();
  const request = {
    uid: randomUUID(),
    operation,
    resource: { group, version, resource: `${object.kind.toLowerCase()}s` },
    name: object.metadata.name,
    namespace: object.metadata.namespace,
    userInfo: { username: 'somebody' },
    [operation === 'DELETE' ? 'oldObject' : 'object']: object,
    ...more,
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

/** Posts a review, or raw text or bytes. `options` are those of `https.request`; the server is verified only with `ca`. */
export async function post({ port }, path, body, options = {}) {
  const outgoing = https.request({
    host: '127.0.0.1',
    port,
    path,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    rejectUnauthorized: options.ca !== undefined,
    ...options,
  });
  outgoing.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [incoming] = await once(outgoing, 'response');
  // An early refusal may be followed by a reset, while the rest is still being sent.
  outgoing.on('error', () => undefined);
  return { code: incoming.statusCode, headers: incoming.headers, ...JSON.parse(await text(incoming)) };
}

/** An open TLS connection. */
export async function connect({ port }, options = {}) {
  const socket = tls.connect({ host: '127.0.0.1', port, rejectUnauthorized: options.ca !== undefined, ...options });
  await once(socket, 'secureConnect');
  return socket.on('error', () => undefined);
}

/** The certificate that a new connection is shown. */
export async function servedCertificate(server, options = {}) {
  const socket = await connect(server, options);
  const certificate = socket.getPeerX509Certificate();
  socket.destroy();
  return certificate;
}

/** `{ cert, key }` for a client. The certificate is its own CA. */
export async function clientIdentity() {
  await import('reflect-metadata');
  const { X509CertificateGenerator } = await import('@peculiar/x509');
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({ name: 'CN=client', keys, signingAlgorithm });
  return {
    cert: certificate.toString('pem'),
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }),
  };
}

export async function ops({ opsPort }, path) {
  const response = await fetch(`http://127.0.0.1:${opsPort}${path}`);
  return { code: response.status, text: await response.text() };
}

/** What the validating configuration tells the API server now. */
export async function registered(cluster) {
  const [{ clientConfig }] = (await cluster.get(VALIDATING)).webhooks;
  const path = new URL(clientConfig.url).pathname;
  return { path, token: path.split('/')[2], ca: Buffer.from(clientConfig.caBundle, 'base64').toString() };
}

export const LEASE = {
  apiVersion: 'coordination.k8s.io/v1',
  kind: 'Lease',
  metadata: { namespace: 'kubehold-system', name: 'kubehold' },
};

/** The one of these servers that the Lease names, if any. */
export async function leaderAmong(cluster, servers) {
  const holder = (await cluster.get(LEASE))?.spec.holderIdentity;
  return servers.find(
    (server) =>
      server.program.running && server.logs.some(({ msg, identity }) => msg === 'leading' && identity === holder),
  );
}
