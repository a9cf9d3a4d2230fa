import { Argument, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../api/duration.ts';
import { MAX_REASON_LENGTH } from '../decisions/freeze.ts';
import { messageOf } from '../kube/errors.ts';
import type { ContextOptions } from '../kube/login/context.ts';
import { isNamespaceName } from '../kube/objects.ts';
import { shellWord } from '../reporting/text.ts';

export interface ClusterFlags extends ContextOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly kubeholdNamespace?: string;
  readonly excludeNamespaces?: readonly string[];
}

export interface OutputFlags extends ClusterFlags {
  readonly output?: string;
}

export interface ChangeFlags extends ClusterFlags {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

/** What a command accepts, and what its --help shows. */
export interface Syntax {
  readonly arguments?: readonly Argument[];
  readonly options: readonly Option[];
  readonly examples?: readonly string[];
}

/** `TYPE/NAME`, or `TYPE NAME`. */
export function objectArguments(type: '<type/name>' | '[type/name]' = '<type/name>'): Argument[] {
  return [
    new Argument(type, 'the object, as kubectl names it'),
    new Argument('[name]', 'its name, if the first argument is only a type'),
  ];
}

export function connectionOptions(): Option[] {
  return [
    new Option('--kubeconfig <file>', "default: KUBECONFIG or ~/.kube/config, then a Pod's ServiceAccount"),
    new Option('--context <name>', 'the kubeconfig context'),
    new Option('--as <user>', 'the user to impersonate'),
    new Option('--as-group <group>', 'a group to impersonate; may be repeated').argParser(
      (group, earlier: string[] | undefined) => [...(earlier ?? []), group],
    ),
    new Option('--as-uid <uid>', 'the UID to impersonate'),
  ];
}

/** Adds the caller's own `connectionOptions`, so that the command reaches the same cluster, as the same user. */
export function forCopying(command: string, flags: ClusterFlags): string {
  const { kubeconfig, context, as, asGroup, asUid, kubeholdNamespace } = flags;
  const own = command.startsWith('kubectl hold ') && { 'kubehold-namespace': kubeholdNamespace };
  const words = Object.entries({ kubeconfig, context, as, 'as-group': asGroup, 'as-uid': asUid, ...own }).flatMap(
    ([flag, values]) => [values || []].flat().map((value) => shellWord(`--${flag}=${value}`)),
  );
  return [command, ...words].join(' ');
}

export function clusterOptions(namespaceHelp = "default: the context's namespace"): Option[] {
  return [
    namespaceOption(namespaceHelp),
    ...connectionOptions(),
    new Option('--kubehold-namespace <name>', 'where Kubehold runs; default: learnt from the cluster').argParser(
      namespaceName,
    ),
    excludeOption('default: learnt from the cluster'),
  ];
}

export function namespaceOption(help: string): Option {
  return new Option('-n, --namespace <name>', help).argParser(namespaceName);
}

export function excludeOption(byDefault: string): Option {
  const help = `the namespaces that Kubehold excludes; ${byDefault}`;
  return new Option('--exclude-namespaces <names>', help).argParser(namespaceNames);
}

export function allNamespacesOption(): Option {
  return new Option('-A, --all-namespaces', 'every namespace, and cluster-scoped objects');
}

export function filesOption(what: string): Option {
  return new Option('-f, --filename <path...>', `files or folders with ${what}; - is standard input`);
}

export function outputOption(...more: string[]): Option {
  return new Option('-o, --output <format>', 'output format').choices(['json', 'yaml', ...more]);
}

export function changeOptions(): Option[] {
  return [
    new Option('-y, --yes', 'do not ask'),
    new Option('--dry-run', 'show what would be done, and change nothing'),
  ];
}

export function reasonOption(description: string): Option {
  return new Option('--reason <text>', description).makeOptionMandatory().argParser((text) => {
    if (text.trim() !== '' && text.length <= MAX_REASON_LENGTH) return text;
    throw new InvalidArgumentError(`It may not be empty, or longer than ${MAX_REASON_LENGTH} characters.`);
  });
}

/** The value is in milliseconds. With `least` it has a range, which by default ends where Node's timers fire at once. */
export function durationOption(flag: string, help: string, byDefault: string, least?: string, most = '24d'): Option {
  const parse = (text: string): number => {
    const ms = durationValue(text);
    if (!least || (ms >= parseDuration(least) && ms <= parseDuration(most))) return ms;
    throw new InvalidArgumentError(`It must be from ${least} to ${most}.`);
  };
  return new Option(`${flag} <duration>`, help).argParser(parse).default(parse(byDefault), byDefault);
}

/** In milliseconds. */
export function durationValue(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

export function namespaceName(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError(`"${text}" is not a namespace name.`);
}

export function namespaceNames(text: string): string[] {
  return (text.match(/[^,\s]+/g) ?? []).map(namespaceName);
}
