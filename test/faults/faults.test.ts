// Two replicas behind a balancer, under load, with their watches always late. Each test injects one fault and shows
// that it happened; `underLoad` checks the promises. KUBEHOLD_FAULT_SEED plays other stories.
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { Balancer } from '../support/balancer.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { LEASE, leaderAmong, ops, registered, servedCertificate } from '../support/reviews.ts';
import { deletionPolicy, GADGET, gadget, READ, rights, WIDGET, WIDGET_CRDS } from '../support/widgets.ts';
import { seeded, Workload } from './workload.ts';

const SEED = Number(process.env.KUBEHOLD_FAULT_SEED ?? 1);
const SPROCKET = { apiVersion: 'example.com/v1', kind: 'Sprocket' };
const TLS_SECRET = {
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'kubehold-system', name: 'kubehold-tls' },
};
const FLAGS = ['--lease-duration=4s', '--watch-timeout=4s', '--shutdown-delay=2s', '--log-level=debug'];

/** Longer than a client takes from one request to the next, so the index is wrong about every new holder. */
const WATCH_DELAY_MS = 150;

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Sprocket')] });
let balancer;
let proxy;
let replicas;
let holderRights;
let runs = 0;

function policyFor(target) {
  const referencedBy = [{ ...GADGET, paths: ['spec.widgets[*]'] }];
  return deletionPolicy(target.kind.toLowerCase(), { target, referencedBy, replay: {} });
}

async function startReplica(args = []) {
  const replica = await cluster.serve({ proxy, url: balancer.url, args: [...FLAGS, ...args] });
  await balancer.add(replica);
  return replica;
}

function calm() {
  proxy.reset();
  proxy.requests.length = 0;
  proxy.delayWatches(WATCH_DELAY_MS, /example\.com/);
}

beforeAll(async () => {
  [balancer, proxy] = await Promise.all([Balancer.start(), cluster.proxy()]);
  await cluster.grant([rights(['widgets', 'sprockets'])]);
  holderRights = await cluster.grant([rights(['gadgets'], READ)]);
  replicas = await Promise.all([startReplica(), startReplica()]);
  for (const policy of await cluster.apply([WIDGET, SPROCKET].map(policyFor))) await cluster.ready(policy);
  calm();
});
afterEach(calm);
afterAll(() => balancer?.close());

/** Runs the fault amid the load. Whatever it is: no held object deleted, no queued deletion lost, none unasked for. */
async function underLoad(fault, { kind = WIDGET } = {}) {
  const load = new Workload(cluster, { namespace: await cluster.namespace(), kind, seed: SEED * 100 + ++runs });
  try {
    await load.advance();
    await fault(load);
    // Service must come back by itself.
    await until(async () => {
      const failed = load.failures.length;
      await load.advance();
      return load.failures.length === failed;
    });
    await load.finish();
  } finally {
    await load.stop();
    expect(load.violations).toEqual([]);
  }
  for (const count of Object.values(load.counts)) expect(count).toBeGreaterThan(0);
  return load;
}

const leader = () => until(() => leaderAmong(cluster, replicas));

/** Returns a function that gives the lines which a replica has logged since this call. */
function logsFromNow() {
  const starts = new Map(replicas.map((replica) => [replica, replica.logs.length]));
  return (replica) => replica.logs.slice(starts.get(replica));
}

function untilEachLogs(since, matches) {
  return until(() => replicas.every((replica) => since(replica).some(matches)), {
    interval: 250,
    what: String(matches),
  });
}

/** As a Deployment does: a new replica is ready before an old one is told to stop. */
async function rollOut(load, args) {
  for (const [index, old] of replicas.entries()) {
    replicas[index] = await startReplica(args);
    await load.advance(10);
    expect(await old.stop()).toBe(0);
    balancer.remove(old);
  }
}

it('survives kill -9 of the leader', async () => {
  await underLoad(async () => {
    const killed = await leader();
    const since = logsFromNow();
    await killed.kill();
    expect(await killed.program.ended).toBe('SIGKILL');
    const heir = await leader();
    expect(heir).not.toBe(killed);
    await until(() => since(heir).some(({ audit, outcome }) => audit === 'replay' && outcome === 'deleted'));
    await killed.restart();
    await balancer.add(killed);
  });
});

it('survives a leader that is frozen, replaced and woken', async () => {
  await underLoad(async (load) => {
    const frozen = await leader();
    const since = logsFromNow();
    process.kill(frozen.program.pid, 'SIGSTOP');
    try {
      await until(async () => (await leader()) !== frozen);
    } finally {
      process.kill(frozen.program.pid, 'SIGCONT');
    }
    await until(() => since(frozen).some(({ msg }) => msg === 'no longer leading'));
    const afterwards = logsFromNow();
    await load.advance();
    expect(afterwards(frozen).filter(({ audit }) => audit === 'replay')).toEqual([]);
  });
});

it('fails no request in a rolling restart', async () => {
  const old = [...replicas];
  const since = logsFromNow();
  const { failures } = await underLoad(async (load) => {
    const { holderIdentity } = (await cluster.get(LEASE)).spec;
    await rollOut(load);
    await leader();
    expect((await cluster.get(LEASE)).spec.holderIdentity).not.toBe(holderIdentity);
  });
  expect(failures).toEqual([]);
  for (const generation of [old, replicas])
    expect(generation.flatMap(since).some(({ audit }) => audit === 'decision')).toBe(true);
});

it('survives a restart of the API server', async () => {
  const since = logsFromNow();
  await underLoad(async () => {
    await cluster.plane.stopApiServer();
    await untilEachLogs(since, ({ cause }) => /cannot reach the API server/.test(cause));
    await cluster.plane.startApiServer();
  });
  expect(replicas.map(({ program }) => program.running)).toEqual([true, true]);
});

it('survives the compaction of the history that its watches need', async () => {
  await underLoad(async (load) => {
    const since = logsFromNow();
    // As a busy server. After a 503, Kubehold would list again without trying its place in the history.
    proxy.intercept(({ watch, path }) => (watch && path.includes('example.com') ? { code: 429 } : undefined));
    proxy.cutWatches(/example\.com/);
    const version = async (query = {}) =>
      (
        await cluster.client.request({
          method: 'GET',
          path: '/apis/example.com/v1/gadgets',
          query: { limit: '1', ...query },
        })
      ).body.metadata.resourceVersion;
    const resourceVersion = await version();
    await load.advance();

    const body = JSON.stringify({ revision: await version(), physical: true });
    expect((await fetch(`${cluster.plane.etcdUrl}/v3/kv/compaction`, { method: 'POST', body })).status).toBe(200);
    // The API server's cache has a history of its own. Editing the CRD drops it too, but makes Kubehold list again.
    await cluster.plane.stopApiServer();
    await cluster.plane.startApiServer();
    await until(() =>
      version({ resourceVersion, resourceVersionMatch: 'Exact' }).then(
        () => false,
        ({ code }) => code === 410,
      ),
    );
    proxy.intercept(undefined);
    await untilEachLogs(
      since,
      ({ resource, cause }) => resource === 'gadgets.example.com' && /too old resource version/.test(cause),
    );
  });
});

it('notices watches that have fallen silent', async () => {
  await underLoad(async () => {
    const since = logsFromNow();
    proxy.silenceWatches();
    await untilEachLogs(
      since,
      ({ resource, cause }) => resource === 'gadgets.example.com' && /no answer within/.test(cause),
    );
  });
});

it('survives an API server that answers 429', async () => {
  await underLoad(async () => {
    const random = seeded(SEED);
    const throttled = new Set();
    let count = 0;
    proxy.intercept(({ method }) => {
      if (random() > 0.3) return undefined;
      throttled.add(method);
      // Some come without the header that asks for a retry.
      return { code: 429, headers: ++count % 3 === 0 ? {} : { 'retry-after': '1' } };
    });
    await until(() => count >= 20 && ['GET', 'PATCH', 'DELETE'].every((method) => throttled.has(method)), {
      timeout: 60_000,
    });
    proxy.intercept(undefined);
  });
});

it('refuses to decide while a permission is withdrawn, and recovers', async () => {
  await underLoad(async (load) => {
    await cluster.revoke(holderRights);
    try {
      await until(() => load.failures.some(({ code, message }) => code === 503 && /forbidden/.test(message)));
      await until(async () => (await cluster.condition(policyFor(WIDGET))).reason === 'MissingPermission');
      await load.advance();
      for (const replica of replicas) expect(await ops(replica, '/readyz')).toMatchObject({ code: 200 });
    } finally {
      holderRights = await cluster.grant([rights(['gadgets'], READ)]);
    }
    await cluster.ready(policyFor(WIDGET));
  });
});

it('guards a kind again after its CRD was deleted and created anew', async () => {
  const { failures } = await underLoad(async () => {
    const definition = await cluster.get(crd('Sprocket'));
    const queued = await cluster.create({ ...SPROCKET, metadata: { name: 'phoenix' } });
    const holder = await cluster.create(gadget('default', 'nest', ['phoenix']));
    expect(await cluster.delete(queued)).toMatchObject({ code: 409, message: expect.stringContaining('queued until') });
    const backup = await cluster.get(queued);
    expect(await cluster.delete(definition)).toMatchObject({ code: 409 });
    await cluster.delete(holder);
    await cluster.gone(queued);
    expect(await cluster.delete(definition)).toMatchObject({ code: 200 });
    await cluster.gone(definition);
    await until(async () => (await cluster.condition(policyFor(SPROCKET))).reason === 'UnknownKind');

    await cluster.installCrds(crd('Sprocket'));
    expect((await cluster.get(definition)).metadata.uid).not.toBe(definition.metadata.uid);
    await cluster.ready(policyFor(SPROCKET));
    const { name, labels, annotations } = backup.metadata;
    const restored = await cluster.create({ ...SPROCKET, metadata: { name, labels, annotations } });
    expect((await underLoad(() => undefined, { kind: SPROCKET })).failures).toEqual([]);
    expect((await cluster.get(restored)).metadata.uid).toBe(restored.metadata.uid);
  });
  expect(failures).toEqual([]);
});

// Last, because it leaves replicas whose certificates would not outlive an outage.
it('fails no request while the certificate, the CA and the path rotate', async () => {
  const { failures } = await underLoad(async (load) => {
    // The stages of a rotation last a share of the certificate's life: 2.5 s and 10 s.
    await rollOut(load, ['--cert-lifetime=30s', '--path-rotation=1s']);
    const tokens = new Set();
    // The API server keeps its connections, so a new one is tried here against the bundle that it was given.
    const served = async () => {
      const { ca, token } = await registered(cluster);
      tokens.add(token);
      const certificates = await Promise.all(replicas.map((replica) => servedCertificate(replica, { ca })));
      return {
        authorities: ca.match(/-----BEGIN[^]+?END CERTIFICATE-----/g),
        serials: certificates.map(({ serialNumber }) => serialNumber),
      };
    };
    const renew = async (what, isDone) => {
      await cluster.patch(TLS_SECRET, { metadata: { annotations: { 'kubehold.io/renew': what } } });
      const step = () =>
        served().then(
          (now) => isDone(now) && now,
          (error) => ({ error }),
        );
      const outcome = await until(step, { interval: 200 });
      expect(outcome.error).toBeUndefined();
      return outcome;
    };
    const first = await served();
    const second = await renew('certificate', ({ serials }) =>
      serials.every((serial) => !first.serials.includes(serial)),
    );
    expect(second.authorities).toEqual(first.authorities);
    const third = await renew('ca', ({ authorities }) => !authorities.includes(first.authorities[0]));
    expect(third.authorities).toHaveLength(1);
    expect(tokens.size).toBeGreaterThan(3);
  });
  expect(failures).toEqual([]);
});
