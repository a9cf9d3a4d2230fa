import { expect, test } from 'vitest';
import { until, useCluster } from '../support/cluster.ts';
import { auditLines, deletionPolicy, READ, rights } from '../support/widgets.ts';

const cluster = useCluster();

// The Pod garbage collector looks every 20 s, and gives a missing node 40 s to appear.
test(
  "a lost node's Pod stays while it is held, unless the policy leaves out failed Pods",
  { timeout: 180_000 },
  async () => {
    const server = await cluster.serve();
    await cluster.grant([rights(['pods'], READ, '')]);
    const pods = [];
    for (const [name, when] of [['always'], ['running', "object.status.phase != 'Failed'"]]) {
      const target = { apiVersion: 'v1', kind: 'Pod', selector: { matchLabels: { held: name } }, when };
      await cluster.ready(await cluster.create(deletionPolicy(name, { target, locked: true })));
      const spec = { nodeName: 'lost', containers: [{ name: 'db', image: 'db' }] };
      pods.push(
        await cluster.create({ apiVersion: 'v1', kind: 'Pod', metadata: { name, labels: { held: name } }, spec }),
      );
      expect((await cluster.delete(pods.at(-1), { dryRun: true })).code).toBe(409);
    }
    const [held, freed] = pods;
    await cluster.gone(freed, { timeout: 150_000 });
    const refusal = await until(() =>
      auditLines(server, 'decision', held).find(({ user }) => user.endsWith(':pod-garbage-collector')),
    );
    expect(refusal.outcome).toBe('refused');
    expect((await cluster.get(held)).status.phase).toBe('Failed');
  },
);
