import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_EXCLUDED_NAMESPACES, DEFAULT_NAMESPACE } from '../../api/names.ts';
import type { ServeOptions } from '../../server/options.ts';
import { connectionOptions, durationOption, namespaceName, namespaceNames, type Syntax } from '../flags.ts';
import { EXIT, type Exit } from '../terminal/output.ts';

const IN_POD = Boolean(process.env['KUBERNETES_SERVICE_HOST']);

export const syntax: Syntax = {
  options: [
    new Option('--host <address>', 'address to listen on').default('0.0.0.0'),
    new Option('--port <port>', 'HTTPS port for reviews').argParser(port).default(8443),
    new Option('--ops-port <port>', 'HTTP port for /healthz, /readyz and /metrics').argParser(port).default(8080),
    new Option('--namespace <name>', "Kubehold's own namespace").argParser(namespaceName).default(DEFAULT_NAMESPACE),
    new Option(
      '--exclude-namespaces <names>',
      'comma-separated namespaces whose objects are never targets; its own always is',
    )
      .argParser(namespaceNames)
      .default(DEFAULT_EXCLUDED_NAMESPACES, DEFAULT_EXCLUDED_NAMESPACES.join()),
    new Option('--url <url>', 'register this https:// address instead of the Service').argParser(webhookUrl),
    new Option('--cert-dir <folder>', 'use tls.crt, tls.key and ca.crt from there instead of managing them'),
    new Option('--client-ca <file>', 'accept only clients with a certificate from this CA'),
    new Option('--role <role>', 'what this process runs').choices(['all', 'webhook', 'controller']).default('all'),
    new Option('--from <folder>', 'no cluster: read policies and objects from files, and write nothing'),
    ...connectionOptions(),
    new Option('--log-level <level>', 'audit lines are written at every level but silent')
      .choices(['debug', 'info', 'warn', 'error', 'silent'])
      .default('info'),
    new Option('--archive-size <quantity>', 'the most that the archive may take in etcd')
      .argParser(archiveSize)
      .default(archiveSize('100Mi'), '100Mi'),
    new Option('--antrea-member-status', "keep the member statuses of Antrea's ClusterSets"),
    durationOption('--antrea-member-timeout', 'silence after which an Antrea member is disconnected', '30s', '1s'),
    durationOption('--shutdown-delay', 'how long to go on serving after SIGTERM', IN_POD ? '5s' : '0s', '0s'),
    durationOption('--lease-duration', 'how long a dead leader keeps the Lease', '15s', '2s'),
    durationOption(
      '--watch-timeout',
      'length of one watch request, and so how long a silent watch goes unnoticed',
      '60s',
      '1s',
    ),
    durationOption('--path-rotation', 'how often the secret part of the webhook path changes', '10m', '1s'),
    durationOption('--cert-lifetime', 'life of a managed serving certificate', '90d', '1s', '3650d'),
    durationOption('--ca-lifetime', 'life of a managed CA', '1825d', '1s', '36500d'),
  ].map((option) => option.env(`KUBEHOLD_${option.name().toUpperCase().replaceAll('-', '_')}`)),
  examples: ['kubehold serve --host 127.0.0.1 --url https://127.0.0.1:8443'],
};

export async function run(flags: Omit<ServeOptions, 'env'>, _: readonly string[], command: Command): Promise<Exit> {
  const { runServer } = await import('../../server/run.ts');
  // Commander takes a switch's variable as on whenever it is set.
  const isOff =
    command.getOptionValueSource('antreaMemberStatus') === 'env' &&
    /^(false|0|)$/i.test(process.env['KUBEHOLD_ANTREA_MEMBER_STATUS'] ?? '');
  await runServer({ ...flags, ...(isOff && { antreaMemberStatus: false }), env: process.env });
  return EXIT.fine;
}

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  // A Service named kubehold makes the kubelet set KUBEHOLD_PORT=tcp://..., unless enableServiceLinks is false.
  const hint = text.startsWith('tcp://') ? ' Set enableServiceLinks: false on the Pod.' : '';
  throw new InvalidArgumentError(`It must be a number from 0 to 65535.${hint}`);
}

/** In bytes. The least has room for a few dozen small copies. */
function archiveSize(text: string): number {
  const [, amount, prefix = '', binary] = /^(\d+(?:\.\d+)?)(?:([kKMG])(i)?)?$/.exec(text) ?? [];
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** ['', 'K', 'M', 'G'].indexOf(prefix.toUpperCase());
  if (bytes >= 64 * 1024 && Number.isFinite(bytes)) return Math.floor(bytes);
  throw new InvalidArgumentError('It must be a quantity of at least 64Ki, such as 100Mi or 1G.');
}

function webhookUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && !url.search && !url.hash && !url.username) return text;
  throw new InvalidArgumentError('It must be an https:// address with no query, such as https://127.0.0.1:8443.');
}
