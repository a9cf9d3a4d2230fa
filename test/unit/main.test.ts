import { symlinkSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { packageFile } from '../../src/sandbox/package-files.ts';
import { run } from '../../src/sandbox/run.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { kubehold } from '../support/cli.ts';

it('prints its version and nothing else', async () => {
  expect(await kubehold(['--version'])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
});

it.each([
  [['nonsense'], "error: unknown command 'nonsense'\nRun 'kubehold --help' for usage.\n"],
  [['sandbox', '--nonsense'], "error: unknown option '--nonsense'\nRun 'kubehold sandbox --help' for usage.\n"],
])('exits 2 on the usage error %j', async (args, stderr) => {
  expect(await kubehold(args)).toEqual({ code: 2, stdout: '', stderr });
});

it('exits 2 with one line when a command throws', async () => {
  const result = await kubehold(['sandbox', '--no-tour'], { env: { XDG_CACHE_HOME: '/dev/null' } });
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/^error: cannot find etcd[^\n]*\n$/) });
});

it('calls itself kubectl hold when run as the plug-in', async () => {
  const workspace = new Workspace();
  onTestFinished(() => workspace.close());
  symlinkSync(packageFile('dist/kubehold.js'), workspace.path('kubectl-hold'));
  expect((await run(workspace.path('kubectl-hold'), ['--help'])).stdout).toMatch(/^Usage: kubectl hold /);
});
