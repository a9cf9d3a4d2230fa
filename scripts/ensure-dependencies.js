// Lets `npm start` and `npm test` work on a bare clone, and after a pull that changed the lockfile.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const readPackages = (file) =>
  existsSync(join(root, file)) ? JSON.parse(readFileSync(join(root, file))).packages : {};

const installed = readPackages('node_modules/.package-lock.json');
const upToDate = Object.entries(readPackages('package-lock.json')).every(
  ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
);

if (!upToDate) {
  console.log('Installing dependencies...');
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  process.exitCode = spawnSync('npm', args, { cwd: root, stdio: 'inherit' }).status ?? 1;
}
