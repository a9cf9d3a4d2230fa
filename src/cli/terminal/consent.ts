import { createInterface } from 'node:readline';
import { plainText } from '../../reporting/text.ts';
import type { ChangeFlags } from '../flags.ts';
import { EXIT, print, type Exit } from './output.ts';

/** Makes the change if `--yes` or the person at the terminal says so, and never in a dry run. */
export async function withConsent(flags: ChangeFlags, question: string, change: () => Promise<Exit>): Promise<Exit> {
  print(['']);
  if (flags.dryRun) {
    print(['Dry run: nothing was changed.']);
    return EXIT.fine;
  }
  if (flags.yes || (await ask(question))) return change();
  print(['Nothing was changed.']);
  return EXIT.no;
}

function ask(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new Error('there is no terminal to ask on, so nothing was changed; pass --yes');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    // Ctrl-C and Ctrl-D close it without an answer.
    terminal.on('close', () => resolve(false));
    terminal.question(`${plainText(question)} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}
