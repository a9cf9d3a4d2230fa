import { packageFile } from '../../src/sandbox/package-files.ts';
import { run } from '../../src/sandbox/run.ts';

/** Runs the built program, with only the given environment, and gives `{ code, stdout, stderr }`. Options: `input`, `env`, `cwd`. */
export function kubehold(args, { env, ...options } = {}) {
  // Without KUBECONFIG the program would look at the developer's own cluster.
  const isolated = { KUBECONFIG: '/dev/null', ...env };
  return run(process.execPath, [packageFile('dist/kubehold.js'), ...args], { ...options, env: isolated });
}
