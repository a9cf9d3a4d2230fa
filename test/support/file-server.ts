import { afterAll, beforeAll } from 'vitest';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { ServerProcess } from '../../src/sandbox/server-process.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';

export const SERVED = packageFile('test/fixtures/served');

/** A folder for this file, and `serve(args, options)`, which starts `kubehold serve` there with no cluster. */
export function useFileServers() {
  let workspace;
  beforeAll(() => void (workspace = new Workspace()));
  afterAll(() => workspace.close());
  return {
    path: (...segments) => workspace.path(...segments),
    serve: (args = ['--from', SERVED], options = {}) =>
      ServerProcess.start(workspace, { args: () => args, ...options }),
  };
}
