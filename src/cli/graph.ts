import type { Command } from 'commander';
import {
  allNamespacesOption,
  clusterOptions,
  command,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
} from './flags.ts';

export function graphCommand(): Command {
  const examples = ['kubectl hold graph -n shop', 'kubectl hold graph -A -o mermaid'];
  const options = [allNamespacesOption(), ...clusterOptions(), outputOption('mermaid', 'dot')];
  return command('graph', 'Draw the holds of a namespace or of the cluster', examples, options).action(
    async (flags: ClusterFlags & OutputFlags) => {
      const { graph } = await import('./holds/graph.ts');
      process.exitCode = await graph(flags);
    },
  );
}
