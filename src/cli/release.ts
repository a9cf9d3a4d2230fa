import { Option, type Command } from 'commander';
import { changeOptions, clusterOptions, command, withObject } from './flags.ts';
import type { ReleaseFlags } from './stuck/release.ts';

export function releaseCommand(): Command {
  const examples = ['kubectl hold release pvc/data -n shop --finalizer example.com/backup'];
  const options = [
    new Option('--finalizer <name>', 'the one to remove').makeOptionMandatory(),
    ...changeOptions(),
    ...clusterOptions(),
  ];
  return withObject(
    command('release', 'Take one finalizer off an object, after showing what that skips', examples, options),
  ).action(async (type: string, name: string | undefined, flags: ReleaseFlags) => {
    const { release } = await import('./stuck/release.ts');
    process.exitCode = await release([type, name], flags);
  });
}
