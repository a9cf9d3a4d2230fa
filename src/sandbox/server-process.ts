import { packageFile } from './package-files.ts';
import { expectOk, freePort, LOOPBACK, retryPortClash, untilReady } from './startup.ts';
import type { Program, Workspace } from './workspace.ts';

export interface ServerOptions {
  /** Flags besides the addresses; given the port, because `--url` names it. */
  readonly args: (port: number) => readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** False: return as soon as it is alive. */
  readonly ready?: boolean;
}

/** The built `kubehold serve`, running on loopback in a workspace. */
export class ServerProcess {
  readonly port: number;
  readonly opsPort: number;
  readonly #launch: () => Program;
  #program: Program;

  private constructor(workspace: Workspace, options: ServerOptions, port: number, opsPort: number) {
    this.port = port;
    this.opsPort = opsPort;
    const addresses = ['--host', LOOPBACK, '--port', String(port), '--ops-port', String(opsPort)];
    const args = [packageFile('dist/kubehold.js'), 'serve', ...addresses, ...options.args(port)];
    const { env = {}, cwd } = options;
    this.#launch = () => workspace.start(`kubehold-${port}`, process.execPath, args, { env, cwd });
    this.#program = this.#launch();
  }

  static start(workspace: Workspace, options: ServerOptions): Promise<ServerProcess> {
    return retryPortClash(async () => {
      const server = new ServerProcess(workspace, options, await freePort(), await freePort());
      await server.#until(options.ready);
      return server;
    });
  }

  get program(): Program {
    return this.#program;
  }

  /** The JSON lines logged so far, those from before a restart included. */
  get logs(): Record<string, unknown>[] {
    const completeLines = this.#program.output().split('\n').slice(0, -1);
    return completeLines
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line) as Record<string, unknown>);
  }

  /** SIGTERM. Resolves to the exit code. */
  stop(): Promise<number | string> {
    return this.#program.stop('SIGTERM');
  }

  async kill(): Promise<void> {
    await this.#program.stop('SIGKILL');
  }

  /** Stops it if it still runs, and starts it on the same ports. */
  async restart({ ready }: Pick<ServerOptions, 'ready'> = {}): Promise<void> {
    await this.stop();
    this.#program = this.#launch();
    await this.#until(ready);
  }

  #until(ready = true): Promise<void> {
    return untilReady(this.#program, () =>
      expectOk(`http://${LOOPBACK}:${this.opsPort}/${ready ? 'readyz' : 'healthz'}`),
    );
  }
}
