// Clients that delete held and free objects, and a ledger of what they were told. The ledger reads nothing of
// Kubehold's: no record, log or metric. Deletion is for good, so an object that is seen was there all along.
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../support/until.ts';
import { gadget, LABEL } from '../support/widgets.ts';

const CLIENTS = 4;

/** A client's mean pause between two stories. It keeps the load steady, and within two cores. */
const PAUSE_MS = 120;

/** How many stories may pass before a holder is removed. Those still there at the end go in `finish`. */
const LONGEST_HOLD = 40;

/** Numbers from 0 to 1 (a Lehmer generator). */
export function seeded(seed) {
  let state = (seed * 7919) % 2_147_483_647 || 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

export class Workload {
  /** Broken promises. */
  violations = [];
  /** Requests that were neither allowed nor refused and queued. A fault may cause these, but no violation. */
  failures = [];
  counts = { stories: 0, allowed: 0, queued: 0, replayed: 0, spared: 0 };
  #cluster;
  #namespace;
  #kind;
  #entries = [];
  #clients;
  #stopped = false;

  /** Starts at once, on objects of `kind`, which the namespace's Gadgets hold. */
  constructor(cluster, { namespace, kind, seed }) {
    this.#cluster = cluster;
    this.#namespace = namespace;
    this.#kind = kind;
    this.#clients = Promise.all(
      Array.from({ length: CLIENTS }, (_, id) => this.#client(`${seed}-${id}`, seeded(seed * 100 + id))),
    );
    // `finish` reports it.
    this.#clients.catch(() => undefined);
  }

  /** Resolves when this many more stories have been played. */
  async advance(stories = 20) {
    const goal = this.counts.stories + stories;
    await Promise.race([this.#clients, until(() => this.counts.stories >= goal, { timeout: 60_000 })]);
  }

  async stop() {
    this.#stopped = true;
    await this.#clients;
  }

  /** Stops the clients, removes every holder, and checks each object against what its client was told. */
  async finish() {
    await this.stop();
    await Promise.all(this.#entries.filter(({ holder }) => holder).map((entry) => this.#release(entry)));
    const owed = this.#entries.filter(({ fate }) => fate === 'queued' || fate === 'allowed');
    let present;
    const isSettled = async () => {
      const objects = await this.#cluster.list(this.#kind, { namespace: this.#namespace });
      present = new Set(objects.map(({ metadata }) => metadata.uid));
      return owed.every(({ object }) => !present.has(object.metadata.uid));
    };
    await until(isSettled, { interval: 100 }).catch(() => undefined);
    for (const entry of this.#entries) {
      const isThere = present.has(entry.object.metadata.uid);
      if (isThere && owed.includes(entry)) this.#violation(`a deletion that was ${entry.fate} is lost`, entry);
      else if (!isThere && entry.fate === 'unasked') this.#violation('nobody asked for its deletion', entry);
      else if (entry.fate === 'queued') this.counts.replayed++;
      else if (entry.fate === 'unasked') this.counts.spared++;
    }
  }

  async #client(id, random) {
    let holding = [];
    for (let turn = 0; !this.#stopped; turn++) {
      const stories = Object.entries(this.#stories);
      const [story, play] = stories[Math.floor(random() * stories.length)];
      const entry = await this.#begin(`${story}-${id}-${turn}`);
      await play(entry);
      if (entry.holder) holding.push({ entry, due: turn + (random() ** 2 * LONGEST_HOLD) / CLIENTS });
      for (const { entry: held, due } of holding) if (due <= turn) await this.#release(held);
      holding = holding.filter(({ due }) => due > turn);
      this.counts.stories++;
      await delay(2 * PAUSE_MS * random());
    }
  }

  #stories = {
    free: (entry) => this.#delete(entry),
    held: async (entry) => {
      await this.#hold(entry);
      await this.#delete(entry);
    },
    freed: async (entry) => {
      await this.#hold(entry);
      await this.#release(entry);
      await this.#delete(entry);
    },
    // The holder changes under a queued deletion, so that watches which are late see a moment with none.
    handed: async (entry) => {
      await this.#stories.held(entry);
      const first = entry.holder;
      await this.#hold(entry, 'heir');
      await this.#remove(first);
    },
    rehearsed: async (entry) => {
      await this.#hold(entry);
      await this.#delete(entry, { dryRun: true });
    },
    cancelled: async (entry) => {
      await this.#stories.held(entry);
      if (entry.fate !== 'queued') return;
      await insist(() => this.#cluster.patch(entry.object, { metadata: { labels: { [LABEL]: null } } }), 404);
      entry.fate = 'unasked';
    },
    // Another object takes the name of one that was deleted.
    reborn: async (entry) => {
      await this.#delete(entry);
      if (entry.fate === 'allowed') await this.#begin(entry.object.metadata.name);
    },
  };

  async #begin(name) {
    const object = await this.#create({ ...this.#kind, metadata: { namespace: this.#namespace, name } });
    const entry = { object, holder: undefined, fate: 'unasked', told: [] };
    this.#entries.push(entry);
    return entry;
  }

  async #hold(entry, role = 'holder') {
    const { name } = entry.object.metadata;
    entry.holder = await this.#create(gadget(this.#namespace, `${name}-${role}`, [name]));
  }

  async #release(entry) {
    const stored = await insist(() => this.#cluster.get(entry.object));
    if (stored?.metadata.uid !== entry.object.metadata.uid) this.#violation('it was deleted while held', entry);
    await this.#remove(entry.holder);
    entry.holder = undefined;
  }

  /** Sent once: asking again would hide a lost deletion. */
  async #delete(entry, options = {}) {
    const { code, message } = await this.#cluster.delete(entry.object, options);
    entry.told.push(`${code} ${message}`);
    if (code === 200 && entry.holder) this.#violation('its deletion was allowed while it was held', entry);
    if (code === 409 && !entry.holder) this.#violation('it was refused as held while it was free', entry);
    const fate = code === 200 ? 'allowed' : code === 409 && message.includes('queued until') ? 'queued' : 'unknown';
    if (options.dryRun ? code !== 409 : fate === 'unknown') this.failures.push({ code, message });
    if (options.dryRun) return;
    entry.fate = fate;
    if (fate !== 'unknown') this.counts[fate]++;
  }

  async #create(object) {
    return (await insist(() => this.#cluster.create(object), 409)) ?? insist(() => this.#cluster.get(object));
  }

  #remove(object) {
    return until(async () => [200, 404].includes((await this.#cluster.delete(object)).code), { timeout: 60_000 });
  }

  #violation(what, { object, told }) {
    this.violations.push(`${object.metadata.name}: ${what}. Its client was told: ${told.join('; ') || 'nothing'}`);
  }
}

/** Repeats a request until it is known to have been served. An error with the `settled` code gives undefined. */
async function insist(request, settled) {
  const attempt = () =>
    request().then(
      (value) => ({ value }),
      (error) => (settled !== undefined && error.code === settled ? {} : Promise.reject(error)),
    );
  return (await until(attempt, { timeout: 60_000, interval: 100 })).value;
}
