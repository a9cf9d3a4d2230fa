import { once } from 'node:events';
import net from 'node:net';
import { ops } from './reviews.ts';

const PROBE_EVERY_MS = 100;

/** A Service in small: new connections go in turn to the replicas that are ready, and open ones stay where they are. */
export class Balancer {
  url;
  #server;
  #timer;
  #turn = 0;
  #endpoints = new Map();
  #sockets = new Set();

  static async start() {
    const balancer = new Balancer();
    balancer.#server = net.createServer({ noDelay: true }, (socket) => balancer.#relay(socket));
    await once(balancer.#server.listen(0, '127.0.0.1'), 'listening');
    balancer.url = `https://127.0.0.1:${balancer.#server.address().port}`;
    balancer.#timer = setInterval(() => {
      for (const [replica, { probing }] of balancer.#endpoints) if (!probing) void balancer.#probe(replica);
    }, PROBE_EVERY_MS);
    return balancer;
  }

  /** Also for a replica that has restarted: resolves once it has been probed. */
  async add(replica) {
    this.#endpoints.set(replica, { ready: false, probing: false });
    await this.#probe(replica);
  }

  remove(replica) {
    this.#endpoints.delete(replica);
  }

  close() {
    clearInterval(this.#timer);
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #probe(replica) {
    const endpoint = this.#endpoints.get(replica);
    endpoint.probing = true;
    endpoint.ready = (await ops(replica, '/readyz').catch(() => undefined))?.code === 200;
    endpoint.probing = false;
  }

  #relay(caller) {
    const ready = [...this.#endpoints].filter(([, endpoint]) => endpoint.ready);
    if (ready.length === 0) return void caller.destroy();
    const [{ port }] = ready[this.#turn++ % ready.length];
    const replica = net.connect({ host: '127.0.0.1', port, noDelay: true });
    for (const [from, to] of [
      [caller, replica],
      [replica, caller],
    ]) {
      this.#sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => this.#sockets.delete(from));
      from.pipe(to);
    }
  }
}
