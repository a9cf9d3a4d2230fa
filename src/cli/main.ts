#!/usr/bin/env node
// Every command file is loaded on each start. Each keeps its heavy imports inside its action, so that --help is quick.
import { basename } from 'node:path';
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { plainText } from '../reporting/text.ts';
import { cancelCommand } from './cancel.ts';
import { checkCommand } from './check.ts';
import { graphCommand } from './graph.ts';
import { overrideCommand } from './override.ts';
import { previewCommand } from './preview.ts';
import { queueCommand } from './queue.ts';
import { rbacCommand } from './rbac.ts';
import { releaseCommand } from './release.ts';
import { sandboxCommand } from './sandbox.ts';
import { serveCommand } from './serve.ts';
import { stuckCommand } from './stuck.ts';
import { uninstallCommand } from './uninstall.ts';
import { whyCommand } from './why.ts';

/** Exit 0 is "fine" and 1 is "the answer is no"; commands set those through `process.exitCode`. */
const COULD_NOT_ANSWER = 2;

function commands(): Command[] {
  return [
    // One command a line, in the order of --help.
    whyCommand(),
    previewCommand(),
    graphCommand(),
    queueCommand(),
    cancelCommand(),
    overrideCommand(),
    stuckCommand(),
    releaseCommand(),
    checkCommand(),
    rbacCommand(),
    uninstallCommand(),
    serveCommand(),
    sandboxCommand(),
  ];
}

function createProgram(name: string): Command {
  const program = new Command(name).description(manifest.description).version(manifest.version);
  for (const command of commands()) program.addCommand(command);
  throwOnUsageErrors(program, name);
  return program;
}

function throwOnUsageErrors(command: Command, path: string): void {
  command.exitOverride().showHelpAfterError(`Run '${path} --help' for usage.`);
  for (const child of command.commands) throwOnUsageErrors(child, `${path} ${child.name()}`);
}

// A reader that leaves early, as `head` does, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  const invokedAs = basename(process.argv[1] ?? '');
  await createProgram(invokedAs.startsWith('kubectl-hold') ? 'kubectl hold' : 'kubehold').parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    // Commander has printed the help, the version or the mistake.
    process.exitCode = error.exitCode === 0 ? 0 : COULD_NOT_ANSWER;
  } else {
    const message = error instanceof Error ? error.message : String(error);
    // Exits outright: a command that failed half-way may have left a listener or a watch open.
    process.stderr.write(`error: ${message.split('\n').map(plainText).join('\n')}\n`, () =>
      process.exit(COULD_NOT_ANSWER),
    );
  }
}
