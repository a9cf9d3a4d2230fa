import { plainText } from '../../reporting/text.ts';

export interface Branch {
  readonly text: string;
  readonly children?: readonly Branch[];
}

/** About a screenful. `-o json` has them all. */
export const MAX_LISTED = 20;

export function treeLines({ text, children = [] }: Branch): string[] {
  const lines = [text];
  const draw = (branches: readonly Branch[], indent: string): void => {
    for (const [index, branch] of branches.entries()) {
      const isLast = index === branches.length - 1;
      lines.push(`${indent}${isLast ? '└─' : '├─'} ${branch.text}`);
      draw(branch.children ?? [], `${indent}${isLast ? ' ' : '│'}  `);
    }
  };
  draw(children, '');
  return lines;
}

export function abridged(branches: readonly Branch[]): readonly Branch[] {
  if (branches.length <= MAX_LISTED + 1) return branches;
  return [...branches.slice(0, MAX_LISTED), { text: `and ${branches.length - MAX_LISTED} more` }];
}

export function shortened(lines: readonly string[], most: number): string[] {
  return [...lines.slice(0, most), ...(lines.length > most ? [`and ${lines.length - most} more`] : [])];
}

/** Columns as kubectl sets them. */
export function tableLines(headings: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const cells = [headings, ...rows].map((row) => row.map(plainText));
  const widths = headings.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

/** For `sort`: by a text, with numbers in their natural order. */
export function byText<T>(textOf: (item: T) => string): (a: T, b: T) => number {
  const padded = (item: T): string => textOf(item).replace(/\d+/g, (digits) => digits.padStart(12, '0'));
  return (a, b) => Number(padded(a) > padded(b)) - Number(padded(a) < padded(b));
}
