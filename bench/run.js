// Bundles the benchmarks, because Node 20 does not run TypeScript, and runs them against a fresh build.
import { join } from 'node:path';
import { build } from 'esbuild';
import '../scripts/build.js';

const outfile = join(import.meta.dirname, 'dist/main.js');
await build({
  entryPoints: [join(import.meta.dirname, 'main.ts')],
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  logLevel: 'warning',
});
await import(outfile);
