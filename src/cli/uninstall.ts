import type { Command } from 'commander';
import { changeOptions, command, connectionOptions, durationOption, excludeOption, namespaceOption } from './flags.ts';
import type { UninstallFlags } from './uninstall/uninstall.ts';

export function uninstallCommand(): Command {
  const examples = ['kubehold uninstall --dry-run'];
  const options = [
    namespaceOption('where Kubehold runs; default: learnt from the cluster, else kubehold-system'),
    durationOption('--timeout', 'how long to wait for the server to stop', '1m'),
    ...changeOptions(),
    ...connectionOptions(),
    excludeOption('default: learnt from the cluster'),
  ];
  return command(
    'uninstall',
    'Stop Kubehold and remove its webhooks, records and finalizers; deletes nothing of yours',
    examples,
    options,
  ).action(async (flags: UninstallFlags) => {
    const { uninstall } = await import('./uninstall/uninstall.ts');
    process.exitCode = await uninstall(flags);
  });
}
