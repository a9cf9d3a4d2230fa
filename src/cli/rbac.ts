import { Option, type Command } from 'commander';
import { command, connectionOptions, filesOption, namespaceOption, outputOption } from './flags.ts';
import type { RbacFlags } from './files/rbac.ts';

export function rbacCommand(): Command {
  const examples = ['kubectl hold rbac -f policy.yaml | kubectl apply -f -'];
  const options = [
    filesOption('policies and Usages').makeOptionMandatory(),
    new Option('--teardown', 'add delete on targets and holders, so that Kubehold can empty a namespace in order'),
    namespaceOption('for Usages that name none; default: default'),
    ...connectionOptions(),
    outputOption(),
  ];
  return command(
    'rbac',
    'Print the least ClusterRole that Kubehold needs for these policies and Usages',
    examples,
    options,
  ).action(async (flags: RbacFlags) => {
    const { rbac } = await import('./files/rbac.ts');
    process.exitCode = await rbac(flags);
  });
}
