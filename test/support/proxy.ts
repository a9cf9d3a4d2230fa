import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

/**
 * Stands between Kubehold and the test's API server: `cluster.serve({ proxy: await cluster.proxy() })`.
 * Each method on watches takes an optional pattern for their path, such as /clustersets/.
 */
export class ApiProxy {
  url;
  /** Every request so far, as `{ method, path, query, headers, body, watch }`. Set its length to 0 to count afresh. */
  requests = [];
  #upstream;
  #agent;
  #server;
  #hook;
  #watches = new Set();
  #delay = { ms: 0, pattern: /./ };
  #pause;

  static async start(plane) {
    const proxy = new ApiProxy();
    const [cert, key] = [plane.tls.certFile, plane.tls.keyFile].map((file) => readFileSync(file));
    proxy.#upstream = plane.url;
    proxy.#agent = new https.Agent({ ca: cert, keepAlive: true });
    proxy.#server = https.createServer({ cert, key, keepAliveTimeout: 90_000 }, (incoming, outgoing) => {
      // A lost upstream looks to the client as it would without a proxy.
      proxy.#handle(incoming, outgoing).catch(() => outgoing.destroy());
    });
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `https://127.0.0.1:${proxy.#server.address().port}`;
    return proxy;
  }

  /** Watch events arrive this much later, in order. 0 ends the delay. */
  delayWatches(ms, pattern = /./) {
    this.#delay = { ms, pattern };
  }

  /** Holds events back, on new watches too, until `resumeWatches`. */
  pauseWatches(pattern = /./) {
    this.#pause ??= { waiting: [] };
    this.#pause.pattern = pattern;
  }

  resumeWatches() {
    for (const wake of this.#pause?.waiting ?? []) wake();
    this.#pause = undefined;
  }

  /** The watches now open stay connected and never deliver again, not even their end. New ones work. */
  silenceWatches(pattern = /./) {
    for (const watch of this.#watches) watch.silent ||= pattern.test(watch.path);
  }

  /** Drops the connections of the watches now open. */
  cutWatches(pattern = /./) {
    for (const watch of this.#watches) if (pattern.test(watch.path)) watch.outgoing.destroy();
  }

  /** How many requests so far satisfy the predicate. */
  count(predicate = () => true) {
    return this.requests.filter(predicate).length;
  }

  /**
   * Sets the one hook that sees each request first; no argument removes it. The hook may
   * - return nothing, and the request goes through;
   * - return `{ code, headers, body }` to answer by itself (the body defaults to a Status);
   * - never resolve, to hang;
   * - `await request.forward()` for the upstream's `{ code, headers, body }`, and then do any of the above.
   *   The request is not sent twice. Not for watches.
   */
  intercept(hook) {
    this.#hook = hook;
  }

  /** Back to passing everything through at once. */
  reset() {
    this.intercept(undefined);
    this.delayWatches(0);
    this.resumeWatches();
  }

  close() {
    this.#server.close().closeAllConnections();
    this.#agent.destroy();
  }

  async #handle(incoming, outgoing) {
    const { pathname: path, searchParams } = new URL(incoming.url, this.url);
    const sent = await buffer(incoming);
    const { method, headers } = incoming;
    const query = Object.fromEntries(searchParams);
    const request = { method, path, query, headers, body: parse(sent), watch: query.watch === 'true' };
    this.requests.push(request);

    let exchange;
    const exchangeOnce = () =>
      (exchange ??= this.#open(incoming, sent).then(async (response) => ({ response, bytes: await buffer(response) })));
    const forward = async () => {
      const { response, bytes } = await exchangeOnce();
      return { code: response.statusCode, headers: response.headers, body: parse(bytes) };
    };
    const own = await this.#hook?.({ ...request, forward });
    if (own?.code) return answer(outgoing, own);
    if (request.watch) return this.#relay(await this.#open(incoming, sent), { path, outgoing, silent: false });
    const { response, bytes } = await exchangeOnce();
    outgoing.writeHead(response.statusCode, response.headersDistinct).end(bytes);
  }

  #open({ url, method, headers }, body) {
    return new Promise((resolve, reject) => {
      https
        .request(this.#upstream + url, { method, headers, agent: this.#agent }, resolve)
        .on('error', reject)
        .end(body);
    });
  }

  #relay(response, watch) {
    const { outgoing, path } = watch;
    if (outgoing.destroyed) return response.destroy();
    this.#watches.add(watch);
    outgoing.on('close', () => {
      this.#watches.delete(watch);
      response.destroy();
    });
    outgoing.writeHead(response.statusCode, response.headers).flushHeaders();

    let queue = Promise.resolve();
    const inOrder = (deliver) => {
      const due = performance.now() + (this.#delay.pattern.test(path) ? this.#delay.ms : 0);
      queue = queue.then(async () => {
        if (due > performance.now()) await delay(Math.max(due - performance.now(), 0));
        if (this.#pause?.pattern.test(path)) await new Promise((wake) => this.#pause.waiting.push(wake));
        if (!watch.silent && !outgoing.destroyed) deliver();
      });
    };
    response.on('data', (chunk) => inOrder(() => outgoing.write(chunk)));
    response.on('end', () => inOrder(() => outgoing.end()));
    response.on('error', () => inOrder(() => outgoing.destroy()));
  }
}

function answer(outgoing, { code, headers = {}, body }) {
  const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message: `the proxy answers ${code}` };
  const { 'content-length': _length, 'transfer-encoding': _encoding, ...kept } = headers;
  outgoing.writeHead(code, { 'content-type': 'application/json', ...kept }).end(JSON.stringify(body ?? status));
}

function parse(bytes) {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return bytes.toString() || undefined;
  }
}
