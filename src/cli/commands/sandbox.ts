import { Option } from 'commander';
import { Narrator } from '../../sandbox/narrator.ts';
import { runSandbox, type SandboxOptions } from '../../sandbox/sandbox.ts';
import { Workspace } from '../../sandbox/workspace.ts';
import type { Syntax } from '../flags.ts';
import { EXIT, type Exit } from '../terminal/output.ts';

export const syntax: Syntax = {
  options: [
    new Option('--no-tour', 'skip the tour and start with no policies'),
    new Option('--exit', 'stop after the tour instead of staying up').default(false),
  ],
};

export async function run(flags: Omit<SandboxOptions, 'env'>): Promise<Exit> {
  // Listeners stay on: npm passes a Ctrl-C on, so the signal comes twice.
  const interrupted = new Promise<'interrupted'>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('interrupted'));
    // With its reader gone, nobody would learn how to reach it.
    process.stdout.on('error', () => resolve('interrupted'));
  });
  const colour = process.stdout.isTTY && !process.env['NO_COLOR'];
  const narrator = new Narrator((text) => process.stdout.write(text), colour);
  const workspace = new Workspace();
  const sandbox = runSandbox(workspace, narrator, { ...flags, env: process.env });
  const outcome = await Promise.race([sandbox, interrupted]).finally(() => workspace.close());
  // An installation of the binaries may still be under way. Exiting ends it and removes what it had fetched.
  if (outcome === 'interrupted') process.exit(0);
  return EXIT.fine;
}
