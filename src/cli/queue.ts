import type { Command } from 'commander';
import {
  allNamespacesOption,
  clusterOptions,
  command,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
} from './flags.ts';

export function queueCommand(): Command {
  const examples = ['kubectl hold queue -A'];
  const options = [allNamespacesOption(), ...clusterOptions(), outputOption()];
  return command(
    'queue',
    'List the queued deletions: who asked, when, and what each waits for',
    examples,
    options,
  ).action(async (flags: ClusterFlags & OutputFlags) => {
    const { queue } = await import('./queue/queue.ts');
    process.exitCode = await queue(flags);
  });
}
