import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Tests run the built program, as users do. */
export function setup() {
  execFileSync(process.execPath, [join(import.meta.dirname, '../../scripts/build.js')], { stdio: 'inherit' });
}
