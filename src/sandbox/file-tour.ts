import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { groupOf, versionOf, type KubeObject } from '../kube/objects.ts';
import type { Narrator } from './narrator.ts';
import { packageFile } from './package-files.ts';
import { ServerProcess } from './server-process.ts';
import { LOOPBACK } from './startup.ts';
import { TOUR_FILES } from './tour.ts';
import type { Workspace } from './workspace.ts';

interface Verdict {
  readonly allowed: boolean;
  readonly patch?: string;
  readonly status?: { readonly code?: number; readonly message?: string };
}

/** The tour without a cluster: the reviews that an API server would send, posted to `serve --from`. */
export async function giveFileTour(workspace: Workspace, narrator: Narrator): Promise<void> {
  const inFolder = (file: string): string => workspace.path('objects', basename(file));
  for (const file of [...TOUR_FILES.presets, TOUR_FILES.claim, TOUR_FILES.clusterSet]) {
    cpSync(packageFile(file), inFolder(file));
  }
  narrator.heading('A folder holds two presets, a ClusterClaim and a ClusterSet that refers to it.');
  narrator.command(['kubehold', 'serve', '--from', 'objects']);
  const server = await ServerProcess.start(workspace, { args: () => ['--from', 'objects', '--shutdown-delay', '0s'] });

  const review = async (operation: 'CREATE' | 'DELETE', file: string, expected: string): Promise<void> => {
    const object = parse(readFileSync(packageFile(file), 'utf8')) as KubeObject;
    const route = operation === 'CREATE' ? '/mutate' : '/validate';
    narrator.output(`POST ${route}: ${operation} ${object.kind} ${object.metadata.name}`);
    const ca = readFileSync(workspace.path('certs/ca.crt'));
    const answer = describe(await post(`https://${LOOPBACK}:${server.port}${route}`, ca, reviewOf(operation, object)));
    narrator.output(answer);
    if (!answer.includes(expected))
      throw new Error(`the tour did not expect that answer to ${operation} ${object.kind}`);
  };

  narrator.heading('1. A ResourceExport is created, and gets its finalizer.');
  await review('CREATE', TOUR_FILES.resourceExport, 'resourceexport.antrea.io/finalizer');

  narrator.heading('2. Deleting the ClusterClaim is refused. In a cluster, the deletion would also be queued.');
  await review('DELETE', TOUR_FILES.claim, 'refused (409)');

  narrator.heading(
    '3. Without the ClusterSet it is allowed. In a cluster, Kubehold would now delete the claim itself.',
  );
  narrator.command(['rm', `objects/${basename(TOUR_FILES.clusterSet)}`]);
  rmSync(inFolder(TOUR_FILES.clusterSet));
  narrator.command(['kubehold', 'serve', '--from', 'objects']);
  await server.restart();
  await review('DELETE', TOUR_FILES.claim, 'allowed');
}

function reviewOf(operation: 'CREATE' | 'DELETE', object: KubeObject): object {
  const { apiVersion, kind, metadata } = object;
  const api = { group: groupOf(apiVersion), version: versionOf(apiVersion) };
  const request = {
    uid: randomUUID(),
    kind: { ...api, kind },
    resource: { ...api, resource: `${kind.toLowerCase()}s` },
    name: metadata.name,
    namespace: metadata.namespace,
    operation,
    userInfo: { username: 'admin' },
    object: operation === 'CREATE' ? object : null,
    oldObject: operation === 'DELETE' ? { ...object, metadata: { ...metadata, uid: randomUUID() } } : null,
    dryRun: false,
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

async function post(url: string, ca: Buffer, review: object): Promise<Verdict> {
  const request = https.request(url, {
    method: 'POST',
    ca,
    agent: false,
    headers: { 'content-type': 'application/json' },
  });
  const [response] = (await once(request.end(JSON.stringify(review)), 'response')) as [IncomingMessage];
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`${url} answers ${response.statusCode}: ${body}`);
  return (JSON.parse(body) as { response: Verdict }).response;
}

function describe({ allowed, patch, status }: Verdict): string {
  if (!allowed) return `refused (${status?.code}): ${status?.message}`;
  return patch ? `allowed, with the patch ${Buffer.from(patch, 'base64').toString()}` : 'allowed';
}
