import type { Command } from 'commander';
import { allNamespacesOption, clusterOptions, command, durationOption, outputOption } from './flags.ts';
import type { StuckFlags } from './stuck/stuck.ts';

export function stuckCommand(): Command {
  const examples = ['kubectl hold stuck --older-than 5m'];
  const options = [
    durationOption('--older-than', 'only what has been terminating for this long', '0s'),
    allNamespacesOption(),
    ...clusterOptions('only this namespace; default: the whole cluster'),
    outputOption(),
  ];
  return command(
    'stuck',
    'List what is terminating, each with its cause; works without Kubehold too',
    examples,
    options,
  ).action(async (flags: StuckFlags) => {
    const { stuck } = await import('./stuck/stuck.ts');
    process.exitCode = await stuck(flags);
  });
}
