import http from 'node:http';
import https from 'node:https';
// The package's entry point loads every generated API class, which takes 750 ms.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf } from './errors.ts';

export interface Agents {
  /** For reads, which come in bursts of thousands. */
  readonly bounded: http.Agent;
  /** For watches, and for writes: a write may be waiting for our own webhook, whose reads must not queue behind it. */
  readonly open: http.Agent;
}

export interface Credentials {
  readonly agents: Agents;
  readonly headers: http.OutgoingHttpHeaders;
  readonly auth?: string | null | undefined;
}

/** Tokens and client certificates rotate, but reading them costs file reads or a plug-in run. */
const CREDENTIALS_REUSE_MS = 5_000;

/** Below the 90 s after which Go servers close an idle connection, so that we close first. */
const IDLE_SOCKET_MS = 60_000;

/** More reads side by side would only queue in the API server, at the price of a TLS handshake each. */
const MAX_READS = 64;

/** Where the API server is and how to log in, with pools of kept-alive connections. */
export class Connection {
  readonly server: URL;
  /** The namespace of the kubeconfig context, if it names one. */
  readonly namespace: string | undefined;
  readonly #config: KubeConfig;
  #credentials: Promise<Credentials> | undefined;
  #loadedAt = 0;
  #pool: { readonly identity: string; readonly agents: Agents } | undefined;

  /** Without a file it follows kubectl: KUBECONFIG, ~/.kube/config, then the Pod's ServiceAccount. */
  constructor(options: { readonly kubeconfig?: string | undefined; readonly context?: string | undefined } = {}) {
    const config = new KubeConfig();
    try {
      if (options.kubeconfig) config.loadFromFile(options.kubeconfig);
      else config.loadFromDefault();
    } catch (cause) {
      const [line] = messageOf(cause).split('\n');
      throw new Error(`cannot read the kubeconfig${options.kubeconfig ? ` ${options.kubeconfig}` : ''}: ${line}`);
    }
    if (options.context) {
      if (!config.getContextObject(options.context)) {
        const known = config.getContexts().map((context) => context.name);
        throw new Error(`the kubeconfig has no context "${options.context}"; it has: ${known.join(', ') || 'none'}`);
      }
      config.setCurrentContext(options.context);
    }
    const cluster = config.getCurrentCluster();
    // Finding nothing, the library invents this context for localhost:8080.
    if (!cluster || (config.getCurrentContext() === 'loaded-context' && cluster.server === 'http://localhost:8080')) {
      throw new Error('no cluster is configured: pass --kubeconfig or --context, or set KUBECONFIG');
    }
    this.#config = config;
    this.server = new URL(cluster.server);
    this.namespace = config.getContextObject(config.getCurrentContext())?.namespace;
  }

  credentials(): Promise<Credentials> {
    if (!this.#credentials || performance.now() - this.#loadedAt > CREDENTIALS_REUSE_MS) {
      this.#loadedAt = performance.now();
      this.#credentials = this.#load();
    }
    return this.#credentials;
  }

  close(): void {
    this.#pool?.agents.bounded.destroy();
    this.#pool?.agents.open.destroy();
  }

  async #load(): Promise<Credentials> {
    const options: https.RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    const login = { headers: (options.headers ?? {}) as http.OutgoingHttpHeaders, auth: options.auth };
    const cluster = this.#config.getCurrentCluster();
    if (cluster?.proxyUrl && options.agent instanceof http.Agent)
      return { ...login, agents: { bounded: options.agent, open: options.agent } };

    const { ca, cert, key, rejectUnauthorized = true } = options;
    const tls = {
      ca,
      cert,
      key,
      rejectUnauthorized,
      ...(cluster?.tlsServerName && { servername: cluster.tlsServerName }),
    };
    const identity = JSON.stringify([ca, cert, key]);
    if (this.#pool?.identity !== identity) {
      const Agent = this.server.protocol === 'http:' ? http.Agent : https.Agent;
      const pooling = { keepAlive: true, timeout: IDLE_SOCKET_MS, ...tls };
      this.#pool = {
        identity,
        agents: { bounded: new Agent({ ...pooling, maxSockets: MAX_READS }), open: new Agent(pooling) },
      };
    }
    return { ...login, agents: this.#pool.agents };
  }
}
