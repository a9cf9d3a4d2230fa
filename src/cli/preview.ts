import { Option, type Command } from 'commander';
import { clusterOptions, command, filesOption, outputOption, withObject } from './flags.ts';
import type { PreviewFlags } from './preview/preview.ts';

export function previewCommand(): Command {
  const examples = ['kubectl hold preview namespace/shop', 'kubectl hold preview -f app.yaml --cascade=foreground'];
  const options = [
    filesOption('the objects to delete'),
    new Option('--cascade [mode]', 'as for kubectl delete')
      .choices(['background', 'foreground', 'orphan'])
      .preset('background')
      .default('background'),
    ...clusterOptions(),
    outputOption(),
  ];
  return withObject(
    command(
      'preview',
      'Show what a deletion would remove, and where it would be refused or wait; changes nothing',
      examples,
      options,
    ),
    '[type/name]',
  ).action(async (type: string | undefined, name: string | undefined, flags: PreviewFlags) => {
    if (!type === !flags.filename) throw new Error('give either TYPE/NAME or -f PATH');
    const { preview } = await import('./preview/preview.ts');
    process.exitCode = await preview(type ? [type, name] : undefined, flags);
  });
}
