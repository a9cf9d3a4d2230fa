import { stringify } from 'yaml';

/** Every string is in double quotes, where the escapes that `print` writes mean the characters that they replace. */
export function yamlLines(data: unknown, version: '1.1' | '1.2' = '1.2'): string[] {
  const quoting = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true } as const;
  return stringify(data, { ...quoting, version, aliasDuplicateObjects: false })
    .trimEnd()
    .split('\n');
}
