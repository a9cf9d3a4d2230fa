import { stringify } from 'yaml';

/** Every string is in double quotes, where the escapes that `print` writes mean the characters that they replace. */
export function yamlLines(data: object): string[] {
  const quoting = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true } as const;
  return stringify(data, { ...quoting, aliasDuplicateObjects: false })
    .trimEnd()
    .split('\n');
}
