import { beforeAll, describe, expect, it } from 'vitest';
import { KUBEHOLD_USER, until, useCluster } from '../support/cluster.ts';
import { auditLines, LABEL, recordOn } from '../support/widgets.ts';

const cluster = useCluster({ crds: ['ClusterClaim', 'ClusterSet', 'ResourceExport', 'ResourceImport'] });
const GROUP = 'multicluster.crd.antrea.io';
let server;

beforeAll(async () => {
  server = await cluster.serve();
  await cluster.applyPreset('antrea-clusterclaim');
  await cluster.applyPreset('antrea-resourceexport');
});

const claim = (namespace, value, name = 'id.k8s.io') => ({
  apiVersion: `${GROUP}/v1alpha2`,
  kind: 'ClusterClaim',
  metadata: { namespace, name },
  value,
});

const clusterSet = (namespace) => ({
  apiVersion: `${GROUP}/v1alpha1`,
  kind: 'ClusterSet',
  metadata: { namespace, name: 'nordics' },
  spec: { leaders: [{ clusterID: 'hub' }], members: [{ clusterID: 'oslo' }, { clusterID: 'turku' }] },
});

async function heldClaim(value = 'hub') {
  const namespace = await cluster.namespace();
  const set = await cluster.create(clusterSet(namespace));
  return { namespace, set, held: await cluster.create(claim(namespace, value)) };
}

describe('with plain kubectl', () => {
  it('gives a ResourceExport its finalizer', async () => {
    const spec = { kind: 'AntreaClusterNetworkPolicy', name: 'lockdown', clusterNetworkPolicy: { priority: 7 } };
    const object = { apiVersion: `${GROUP}/v1alpha1`, kind: 'ResourceExport', metadata: { name: 'lockdown' }, spec };
    const { stdout } = await cluster.kubectl(['create', '-f', '-', '-o', 'json'], { input: JSON.stringify(object) });
    expect(JSON.parse(stdout).metadata.finalizers).toEqual(['resourceexport.antrea.io/finalizer']);
  });

  it('refuses, records and replays the deletion of a claim', async () => {
    const { namespace, held } = await heldClaim();
    const { code, stderr } = await cluster.kubectl(['delete', 'clusterclaim', 'id.k8s.io', '-n', namespace]);
    const record = recordOn(await cluster.get(held));
    expect(code).toBe(1);
    expect(stderr).toContain('Error from server (Conflict)');
    expect(stderr).toContain(
      `ClusterSet ${namespace}/nordics, through spec.leaders[*].clusterID (DeletionPolicy antrea-clusterclaim)`,
    );
    expect(stderr).toContain(`queued until ${record.expires}`);
    expect(record).toMatchObject({
      v: 1,
      uid: held.metadata.uid,
      owners: [],
      options: { propagationPolicy: 'Background' },
    });
    expect(record.rules).toMatchObject([{ kind: 'DeletionPolicy', name: 'antrea-clusterclaim' }]);
    expect(Math.floor((Date.parse(record.expires) - Date.parse(record.at)) / 3_600_000)).toBe(24);

    await cluster.kubectl(['delete', 'clusterset', 'nordics', '-n', namespace]);
    await cluster.gone(held);
    const [replay] = await until(
      () => auditLines(server, 'replay', held).length > 0 && auditLines(server, 'replay', held),
    );
    expect(replay).toMatchObject({ outcome: 'deleted', user: record.user });
    expect(record.user).not.toBe(KUBEHOLD_USER);
  });

  it('prints a command that cancels the deletion', async () => {
    const { held } = await heldClaim();
    const { message } = await cluster.delete(held);
    const [, command] = /To cancel it: kubectl (.*)/.exec(message);
    expect(await cluster.kubectl(command.split(' '))).toMatchObject({ code: 0 });
    expect((await cluster.get(held)).metadata.labels?.[LABEL]).toBeUndefined();
  });
});

describe('the ClusterClaim preset', () => {
  it.each([
    ['the name of the set', 'nordics', 409],
    ['the leader', 'hub', 409],
    ['the last member', 'turku', 409],
    ['nothing in the set', 'north', 200],
  ])('judges a claim whose value is %s', async (_, value, code) => {
    expect(await cluster.delete((await heldClaim(value)).held)).toMatchObject({ code });
  });

  it('ignores a set in another namespace', async () => {
    await heldClaim();
    expect(await cluster.delete(await cluster.create(claim(await cluster.namespace(), 'hub')))).toMatchObject({
      code: 200,
    });
  });

  it('admits only the two legal names, and no change of value', async () => {
    const namespace = await cluster.namespace();
    const illegal = () => cluster.create(claim(namespace, 'x', 'other.k8s.io'), { dryRun: true });
    await until(() =>
      illegal().then(
        () => false,
        (error) => error.message.includes('clusterset.k8s.io'),
      ),
    );
    const legal = await cluster.create(claim(namespace, 'x', 'clusterset.k8s.io'));
    await expect(cluster.patch(legal, { value: 'y' })).rejects.toThrow(/ValidatingAdmissionPolicy/);
  });
});

describe('the record', () => {
  it('is not written by a dry run', async () => {
    const { held } = await heldClaim();
    const answer = await cluster.delete(held, { dryRun: true });
    expect(answer).toMatchObject({ code: 409, message: expect.stringContaining('dry run') });
    expect((await cluster.get(held)).metadata.resourceVersion).toBe(held.metadata.resourceVersion);
  });

  it('is written once, although the request is reviewed twice and then repeated', async () => {
    const { namespace, held } = await heldClaim();
    // The API server reviews again only if it began with the object from its cache. This read waits for that cache.
    const path = `/apis/${held.apiVersion}/namespaces/${namespace}/clusterclaims/${held.metadata.name}`;
    await cluster.client.request({ method: 'GET', path, query: { resourceVersion: held.metadata.resourceVersion } });
    await cluster.delete(held);
    await until(() => auditLines(server, 'decision', held).length === 2);
    const recorded = await cluster.get(held);
    const answers = await Promise.all(Array.from({ length: 30 }, () => cluster.delete(held)));
    expect(new Set(answers.map(({ code }) => code))).toEqual(new Set([409]));
    expect((await cluster.get(held)).metadata.resourceVersion).toBe(recorded.metadata.resourceVersion);
    const reasons = async () =>
      (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace })).map(({ reason }) => reason);
    await until(async () => (await reasons()).length >= 2);
    expect((await reasons()).toSorted()).toEqual(['DeletionQueued', 'DeletionRefused']);
  });
});
