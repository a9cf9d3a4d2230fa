import { Option, type Command } from 'commander';
import { changeOptions, clusterOptions, command, withObject } from './flags.ts';
import type { OverrideFlags } from './holds/override.ts';

export function overrideCommand(): Command {
  const examples = ["kubectl hold override configmap/prices -n shop --reason 'replaced by prices-v2'"];
  const options = [
    new Option('--reason <text>', 'why, for the audit log').makeOptionMandatory(),
    ...changeOptions(),
    ...clusterOptions(),
  ];
  return withObject(command('override', 'Delete a held object on purpose', examples, options)).action(
    async (type: string, name: string | undefined, flags: OverrideFlags) => {
      const { override } = await import('./holds/override.ts');
      process.exitCode = await override([type, name], flags);
    },
  );
}
