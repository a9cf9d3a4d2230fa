import type { Command } from 'commander';
import { clusterOptions, command, outputOption, withObject, type ClusterFlags, type OutputFlags } from './flags.ts';

export function whyCommand(): Command {
  const examples = ['kubectl hold why configmap/prices -n shop'];
  const options = [...clusterOptions(), outputOption()];
  return withObject(
    command(
      'why',
      'Show what holds an object, what it waits for, and the commands that would free it',
      examples,
      options,
    ),
  ).action(async (type: string, name: string | undefined, flags: ClusterFlags & OutputFlags) => {
    const { why } = await import('./holds/why.ts');
    process.exitCode = await why([type, name], flags);
  });
}
