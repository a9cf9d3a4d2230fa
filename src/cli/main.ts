#!/usr/bin/env node
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../kube/errors.ts';
import { plainText } from '../reporting/text.ts';
import { COMMANDS, type CommandModule } from './command-list.ts';
import { EXIT } from './terminal/output.ts';

/** Only the file of the command that is asked for is loaded, so that --help is quick. */
async function createProgram(invokedAs: string, [first, second]: readonly string[]): Promise<Command> {
  const program = new Command(invokedAs).description(manifest.description).version(manifest.version);
  const asked = first === 'help' || first === '--' ? second : first;
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name === asked) define(command, await load());
  }
  throwOnUsageErrors(program, invokedAs);
  return program;
}

function define(command: Command, module: CommandModule): void {
  const { syntax } = module;
  for (const argument of syntax.arguments ?? []) command.addArgument(argument);
  for (const option of syntax.options) command.addOption(option);
  if (syntax.examples) command.addHelpText('after', ['\nExample:', ...syntax.examples].join('\n  '));
  command.action(async () => {
    process.exitCode = await module.run(command.opts(), command.args, command);
  });
}

function throwOnUsageErrors(command: Command, path: string): void {
  command.exitOverride().showHelpAfterError(`Run '${path} --help' for usage.`);
  for (const child of command.commands) throwOnUsageErrors(child, `${path} ${child.name()}`);
}

// A reader that leaves early, as `head` does, is no failure. Nor may it cut a change short, or decide the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

try {
  const invokedAs = basename(process.argv[1] ?? '');
  const name = invokedAs.startsWith('kubectl-hold') ? 'kubectl hold' : 'kubehold';
  await (await createProgram(name, process.argv.slice(2))).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed the help, the version or the mistake.
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.couldNotAnswer;
  } else {
    const message = messageOf(error).split('\n').map(plainText).join('\n');
    // Exits outright: a command that failed half-way may have left a listener or a watch open.
    process.stderr.write(`error: ${message}\n`, () => process.exit(EXIT.couldNotAnswer));
  }
}
