import { Option, type Command } from 'commander';
import {
  allNamespacesOption,
  changeOptions,
  clusterOptions,
  command,
  withObject,
  type ChangeFlags,
  type ClusterFlags,
} from './flags.ts';

export function cancelCommand(): Command {
  const examples = ['kubectl hold cancel configmap/prices -n shop', 'kubectl hold cancel --all -A'];
  const options = [
    new Option('--all', 'every queued deletion in the namespace'),
    allNamespacesOption(),
    ...changeOptions(),
    ...clusterOptions(),
  ];
  return withObject(
    command('cancel', 'Drop a queued deletion, and keep the object', examples, options),
    '[type/name]',
  ).action(
    async (
      type: string | undefined,
      name: string | undefined,
      flags: ClusterFlags & ChangeFlags & { all?: boolean },
    ) => {
      if (!type === !flags.all) throw new Error('give either TYPE/NAME or --all');
      if (type && flags.allNamespaces)
        throw new Error('-A goes with --all; for one object, give its namespace with -n');
      const { cancel } = await import('./queue/cancel.ts');
      process.exitCode = await cancel(type ? [type, name] : undefined, flags);
    },
  );
}
