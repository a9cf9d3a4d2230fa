import { plainText } from '../../reporting/text.ts';
import type { OutputFlags } from '../flags.ts';

export const EXIT = { fine: 0, no: 1, couldNotAnswer: 2 } as const;
export type Exit = (typeof EXIT)[keyof typeof EXIT];

const TONES = { good: '1;32', bad: '1;31', unsure: '1;33', heading: '1' };

export type Line = string | { readonly text: string; readonly tone: keyof typeof TONES };

/** What qualifies an answer. */
export interface Caveats {
  /** Whatever could not be read or evaluated. While there is any, "nothing" is not an answer. */
  readonly notChecked: Set<string>;
  readonly warnings: Set<string>;
}

export function noCaveats(): Caveats {
  return { notChecked: new Set(), warnings: new Set() };
}

/** What a command that only reads has found out. */
export interface Answer {
  /** For `-o json|yaml`. */
  readonly data: object;
  readonly text: readonly Line[];
  readonly isNo?: boolean;
}

/** A certain "no" stands whatever else is unknown. */
export function exitFor(isNo: boolean, { notChecked }: Caveats): Exit {
  if (isNo) return EXIT.no;
  return notChecked.size > 0 ? EXIT.couldNotAnswer : EXIT.fine;
}

/** All output passes through here, so that no text from a cluster or a file can act on the terminal. */
export function print(lines: readonly Line[], stream: NodeJS.WriteStream = process.stdout): void {
  const inColour = stream.isTTY && !process.env['NO_COLOR'] && process.env['TERM'] !== 'dumb';
  const rendered = lines.map((line) => {
    if (typeof line === 'string') return plainText(line);
    return inColour ? `\u001B[${TONES[line.tone]}m${plainText(line.text)}\u001B[0m` : plainText(line.text);
  });
  if (rendered.length > 0) stream.write(`${rendered.join('\n')}\n`);
}

/** The blocks that are not empty, with a blank line between them. */
export function paragraphs(...blocks: (readonly Line[])[]): Line[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));
}

/** Nothing if there are no items. */
export function section(heading: string, items: readonly string[]): Line[] {
  return items.length > 0 ? [{ text: heading, tone: 'heading' }, ...items.map((item) => `  ${item}`)] : [];
}

export function caveatLines({ notChecked, warnings }: Caveats): Line[] {
  return paragraphs(
    [...warnings].map((warning) => ({ text: `Warning: ${warning}`, tone: 'unsure' })),
    section('Not checked:', [...notChecked].sort()),
  );
}

/** Prints the blocks as paragraphs, and the caveats after them. */
export function printText(caveats: Caveats, ...blocks: (readonly Line[])[]): void {
  print(paragraphs(...blocks, caveatLines(caveats)));
}

/** Prints the answer with its caveats, and gives the exit code that goes with them. */
export async function printAnswer({ output }: OutputFlags, caveats: Caveats, answer: Answer): Promise<Exit> {
  const { data, text, isNo = false } = answer;
  const whole = { ...data, warnings: [...caveats.warnings], notChecked: [...caveats.notChecked].sort() };
  if (output === 'json') print(JSON.stringify(whole, undefined, 2).split('\n'));
  else if (output === 'yaml') print((await import('./yaml.ts')).yamlLines(whole));
  else printText(caveats, text);
  return exitFor(isNo, caveats);
}
