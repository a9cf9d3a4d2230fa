import { groupOf, type Identity } from '../kube/objects.ts';

/** Users' text on one line, with whatever could move a cursor or reorder the line written out as an escape. */
export function plainText(text: string): string {
  if (/^[ -~]*$/.test(text)) return text;
  return text
    .replace(/\s*\n\s*/g, ' ')
    .replace(
      /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}

/** One word of a command that is printed for copying. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  const escaped = plainText(word.replaceAll('\\', '\\\\').replaceAll('\n', '\\n'));
  return escaped === word ? `'${word.replaceAll("'", `'\\''`)}'` : `$'${escaped.replaceAll("'", "\\'")}'`;
}

/** `deployment.apps/checkout -n shop`. */
export function kubectlAddress({ apiVersion, kind, namespace, name }: Identity): string {
  const type = [kind.toLowerCase(), groupOf(apiVersion)].filter(Boolean).join('.');
  return `${shellWord(`${type}/${name}`)}${namespace ? ` -n ${shellWord(namespace)}` : ''}`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
