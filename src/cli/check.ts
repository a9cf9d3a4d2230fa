import { Option, type Command } from 'commander';
import { command, excludeOption, filesOption, namespaceOption, outputOption } from './flags.ts';
import type { CheckFlags } from './files/check.ts';

export function checkCommand(): Command {
  const examples = [
    'kubectl hold check -f policies/',
    'helm template ./shop | kubectl hold check -f policies/ --objects -',
  ];
  const options = [
    filesOption('policies and Usages').makeOptionMandatory(),
    new Option('--objects <path...>', 'also show which of these objects would be held, and by what'),
    namespaceOption('for objects that name none; default: default'),
    excludeOption('default: kube-system,kube-node-lease'),
    outputOption(),
  ];
  return command(
    'check',
    'Validate policies and Usages with no cluster, and test them against files',
    examples,
    options,
  ).action(async (flags: CheckFlags) => {
    const { check } = await import('./files/check.ts');
    process.exitCode = await check(flags);
  });
}
