import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The path of a file that ships with Kubehold, whether this code runs from `src/` or from the bundle. */
export function packageFile(...segments: string[]): string {
  let root = import.meta.dirname;
  while (!existsSync(join(root, 'package.json'))) {
    if (root === dirname(root)) throw new Error(`cannot find Kubehold's package.json above ${import.meta.dirname}`);
    root = dirname(root);
  }
  return join(root, ...segments);
}
