import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { messageOf } from '../errors.ts';
import { readKubeconfigFile, type ClusterEntry, type KubeconfigFile, type UserEntry } from './kubeconfig-file.ts';

/** kubectl's flags of the same names. */
export interface ContextOptions {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  readonly as?: string | undefined;
  readonly asGroup?: readonly string[] | undefined;
  readonly asUid?: string | undefined;
}

export interface Context {
  /** Undefined for a Pod's own ServiceAccount. */
  readonly name: string | undefined;
  readonly server: URL;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  readonly namespace: string | undefined;
}

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/**
 * The cluster, user and namespace that kubectl would choose. Of several files, the first to set the current context
 * wins, and so does the first to have a name, with its whole entry. With no cluster, a Pod uses its ServiceAccount.
 */
export function chooseContext(
  options: ContextOptions,
  env: NodeJS.ProcessEnv,
  serviceAccountFolder = SERVICE_ACCOUNT_FOLDER,
): Context {
  const files = readFiles(options.kubeconfig, env);
  const name = options.context || files.map((file) => file['current-context']).find(Boolean);
  const contexts = files.flatMap((file) => file.contexts ?? []);
  const found = named(contexts, name);
  if (name && !found) {
    const known = [...new Set(contexts.map((each) => each.name))].join(', ');
    throw new Error(`the kubeconfig has no context "${name}"; it has: ${known || 'none'}`);
  }
  const wanted = found?.context ?? {};
  const clusters = files.flatMap((file) => file.clusters ?? []);
  const users = files.flatMap((file) => file.users ?? []);
  const cluster = named(clusters, wanted.cluster)?.cluster;
  const user = named(users, wanted.user)?.user ?? {};
  // kubectl would go on to localhost:8080 or the Pod's own cluster, which is never the one that was meant.
  if (wanted.cluster && !cluster?.server) {
    throw new Error(`the kubeconfig has no server for cluster "${wanted.cluster}", which context "${name}" names`);
  }
  const pod = podContext(env, serviceAccountFolder);
  const chosen = cluster?.server ? { name, server: serverUrl(cluster.server), cluster, user } : pod;
  if (!chosen) throw new Error('no cluster is configured: pass --kubeconfig or --context, or set KUBECONFIG');
  const context = {
    ...chosen,
    // In a Pod, kubectl takes the Pod's namespace even for another cluster.
    namespace: wanted.namespace || pod?.namespace,
    user: {
      ...chosen.user,
      ...(options.as && { as: options.as }),
      ...(options.asUid && { 'as-uid': options.asUid }),
      ...(options.asGroup?.length && { 'as-groups': [...options.asGroup] }),
    },
  };
  const problem = contradictionIn(context);
  if (problem) throw new Error(`cannot use ${describeContext(context)}: ${problem}`);
  return context;
}

/** `context dev (https://dev.example.com)`, and who is impersonated. */
export function describeContext({ name, server, user }: Context): string {
  const address = server.origin + server.pathname.replace(/\/$/, '');
  return `${name === undefined ? "this Pod's cluster" : `context ${name}`} (${address})${user.as ? ` as ${user.as}` : ''}`;
}

/** Only a file that `--kubeconfig` names has to exist. */
function readFiles(explicit: string | undefined, env: NodeJS.ProcessEnv): KubeconfigFile[] {
  const listed = env['KUBECONFIG'] ? env['KUBECONFIG'].split(delimiter).filter(Boolean) : undefined;
  const paths = explicit ? [explicit] : (listed ?? [join(env['HOME'] || homeFolder(), '.kube', 'config')]);
  return paths.flatMap((path) => {
    try {
      return [readKubeconfigFile(path)];
    } catch (cause) {
      if (!explicit && (cause as NodeJS.ErrnoException).code === 'ENOENT') return [];
      throw new Error(`cannot read the kubeconfig ${path}: ${messageOf(cause)}`, { cause });
    }
  });
}

/** Only on Windows does kubectl look further than HOME. */
function homeFolder(): string {
  return process.platform === 'win32' ? homedir() : '';
}

function named<Entry extends { name?: string }>(entries: readonly Entry[], name = ''): Entry | undefined {
  return entries.find((entry) => (entry.name ?? '') === name);
}

function serverUrl(server: string): URL {
  const address = server.includes('://') ? server : `http://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new Error(`the kubeconfig's server "${server}" is not an address such as https://host:6443`);
}

function podContext(env: NodeJS.ProcessEnv, folder: string): Context | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const [tokenFile, ca, namespace] = [join(folder, 'token'), join(folder, 'ca.crt'), join(folder, 'namespace')];
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  return {
    name: undefined,
    server: serverUrl(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    cluster: existsSync(ca) ? { 'certificate-authority': ca } : {},
    user: { tokenFile },
    namespace: env['POD_NAMESPACE'] || (existsSync(namespace) && readFileSync(namespace, 'utf8').trim()) || undefined,
  };
}

/** What kubectl refuses too, rather than guess whom to log in as or whom to trust. */
function contradictionIn({ server, cluster, user }: Context): string | undefined {
  const fields: Record<string, unknown> = { ...cluster, ...user };
  const rivals = [
    ['certificate-authority', 'certificate-authority-data'],
    ['client-certificate', 'client-certificate-data'],
    ['client-key', 'client-key-data'],
    ['token', 'username'],
    ['exec', 'auth-provider'],
    ...(server.protocol === 'https:'
      ? [
          ['tokenFile', 'username'],
          ['insecure-skip-tls-verify', 'certificate-authority'],
          ['insecure-skip-tls-verify', 'certificate-authority-data'],
        ]
      : []),
  ].find((pair) => pair.every((field) => fields[field]));
  if (rivals) return `it has both ${rivals.join(' and ')}; remove one`;
  const hasKey = user['client-key'] || user['client-key-data'];
  const hasCertificate = user['client-certificate'] || user['client-certificate-data'];
  if (hasCertificate && !hasKey) return 'its client certificate has no client-key';
  const impersonates = user['as-uid'] || user['as-groups']?.length || Object.keys(user['as-user-extra'] ?? {}).length;
  return impersonates && !user.as ? 'impersonating a group or a UID needs a user too; add --as' : undefined;
}
