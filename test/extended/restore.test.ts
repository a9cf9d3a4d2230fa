// The preset `undo`, and what `deleted`, `restore` and `forget` make of its copies.
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { entryOf } from '../../src/archive/format.ts';
import { returnSettings } from '../../src/archive/restore/default-account.ts';
import { prepare } from '../../src/archive/restore/manifest.ts';
import { archiveIn, copiesOf, deletedIn, restore, RESTORED_FROM, storedIn } from '../support/archive.ts';
import { crd, objectsIn, until, useCluster } from '../support/cluster.ts';
import { answering, answerOf, userWith } from '../support/commands.ts';
import { finalizerPolicy } from '../support/finalizers.ts';
import { gadget, LABEL, ownedBy, rights, widget, WIDGET_CRDS, widgetPolicy } from '../support/widgets.ts';
import { core, LINGER, namespaceNamed, podSpec, release } from '../support/workloads.ts';

const cluster = useCluster({ crds: WIDGET_CRDS });
let server;

const configMap = (namespace, name, data, metadata) => core('ConfigMap', namespace, name, metadata, { data });
const service = (namespace, name, spec) => core('Service', namespace, name, {}, { spec });
const job = (namespace, name) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { namespace, name },
  spec: { template: { spec: podSpec({ restartPolicy: 'Never' }) } },
});

async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

async function boundClaim(namespace, name, persistentVolumeReclaimPolicy, volumeName = name) {
  const terms = { accessModes: ['ReadWriteOnce'], storageClassName: volumeName };
  const source = { persistentVolumeReclaimPolicy, csi: { driver: 'example.com', volumeHandle: volumeName } };
  const capacity = { storage: '1Gi' };
  const volume = await cluster.create(
    core('PersistentVolume', undefined, volumeName, {}, { spec: { ...terms, ...source, capacity } }),
  );
  const spec = { ...terms, resources: { requests: capacity } };
  const claim = await cluster.create(core('PersistentVolumeClaim', namespace, name, {}, { spec }));
  await isBound(claim, volume);
  return { claim, volume };
}

function isBound(claim, volume) {
  return until(async () => {
    const [{ metadata, status }, { spec }] = await Promise.all([cluster.get(claim), cluster.get(volume)]);
    return status.phase === 'Bound' && spec.claimRef.uid === metadata.uid;
  });
}

/** The StatefulSet `db`, for a claim named `data-db-0`. */
function statefulSetOn({ metadata: { namespace }, spec: { accessModes, resources } }, metadata) {
  const labels = { app: 'db' };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { namespace, name: 'db', ...metadata },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec() },
      persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: { accessModes, resources } }],
    },
  };
}

/** Has the API server refuse to create this object, and gives the function that ends that. */
async function refusing({ apiVersion, kind, metadata: { namespace, name }, spec }) {
  const object = { apiVersion, kind, metadata: { namespace, name }, spec };
  const resource = await cluster.resource(object);
  const admission = (type, terms) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: type,
    metadata: { name: `${namespace}-${name}` },
    spec: terms,
  });
  const resourceRules = [
    { operations: ['CREATE'], apiGroups: ['*'], apiVersions: ['*'], resources: [resource.plural] },
  ];
  const policy = await cluster.create(
    admission('ValidatingAdmissionPolicy', {
      matchConstraints: { resourceRules },
      validations: [{ expression: `request.namespace != '${namespace}' || request.name != '${name}'` }],
    }),
  );
  const binding = await cluster.create(
    admission('ValidatingAdmissionPolicyBinding', { policyName: policy.metadata.name, validationActions: ['Deny'] }),
  );
  const isRefused = () =>
    cluster.client.create(resource, object, { dryRun: true }).then(
      () => false,
      ({ message }) => message.includes('ValidatingAdmissionPolicy'),
    );
  await until(isRefused);
  return async () => {
    await cluster.delete(binding);
    await until(async () => !(await isRefused()));
  };
}

function writeChart() {
  const chart = cluster.plane.workspace.path('chart');
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: podSpec() };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { selector: { matchLabels: labels }, template },
  };
  mkdirSync(`${chart}/templates`, { recursive: true });
  writeFileSync(`${chart}/Chart.yaml`, 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  writeFileSync(`${chart}/templates/web.yaml`, JSON.stringify(deployment, undefined, 1));
  writeFileSync(
    `${chart}/templates/settings.yaml`,
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  colour: {{ .Values.colour }}\n',
  );
  return chart;
}

beforeAll(async () => {
  server = await cluster.serve();
  await cluster.grant([rights(['widgets', 'gadgets'])]);
  await cluster.applyPreset('undo');
});

describe.concurrent('restore', () => {
  it('brings back a namespace with a Helm release, its holds and its volumes', async () => {
    const shop = await cluster.namespace({ name: 'shop', labels: { team: 'a' } });
    const helm = (...args) => succeeds(cluster.helm([...args, '-n', shop]));
    const chart = writeChart();
    await helm('install', 'web', chart, '--set', 'colour=red');
    const injecting = finalizerPolicy(shop, {
      finalizer: 'example.com/injected',
      cleanup: [{ apiVersion: 'example.com/v1', kind: 'Gadget', paths: ['spec.none'], action: 'Wait' }],
    });
    for (const policy of await cluster.apply([widgetPolicy(shop, { replay: {} }), injecting]))
      await cluster.ready(policy);
    const binary = randomBytes(300).toString('base64');
    const [held, , headless, exposed, migration, secret, robot] = await cluster.apply([
      widget(shop, 'held'),
      gadget(shop, 'holder', ['held']),
      service(shop, 'headless', { clusterIP: 'None', ports: [{ port: 80 }] }),
      service(shop, 'exposed', {
        type: 'NodePort',
        ports: [
          { name: 'a', port: 80, nodePort: 30_080 },
          { name: 'b', port: 81 },
        ],
      }),
      job(shop, 'migration'),
      core('Secret', shop, 'key', {}, { immutable: true, data: { binary } }),
      core('ServiceAccount', shop, 'robot'),
    ]);
    const [kept, lost] = await Promise.all([boundClaim(shop, 'kept', 'Retain'), boundClaim(shop, 'lost', 'Delete')]);
    expect((await cluster.delete(held)).message).toContain('is queued');
    await cluster.patch(robot, { metadata: { finalizers: [LINGER] } });

    expect(await cluster.delete(namespaceNamed(shop))).toMatchObject({ code: 200, warnings: [] });
    await until(async () => (await cluster.get(robot)).metadata.deletionTimestamp);
    const impatient = await cluster.kubehold(['restore', 'ns/shop', '--yes', '--timeout=1s']);
    expect(impatient).toMatchObject({ code: 1, stderr: expect.stringContaining('Namespace shop has not gone yet') });
    const [listed, ...others] = await deletedIn(cluster, '-n', shop).then((all) =>
      all.filter(({ deletedWith }) => !deletedWith),
    );
    expect(others).toEqual([]);
    expect(listed).toMatchObject({ object: { name: shop }, deletedBy: 'admin', state: 'Terminating', notCopied: [] });
    expect(await copiesOf(cluster, secret)).toMatchObject([{ role: 'contents' }]);

    const restoring = restore(cluster, 'ns/shop');
    await release(cluster, robot);
    const { code, outcomes, notes } = await restoring;
    expect(outcomes).toMatchObject({
      'Namespace/shop': 'restored',
      'Deployment/web': 'restored',
      'Widget/held': 'restored',
      'ConfigMap/kube-root-ca.crt': expect.stringMatching(/already there|restored/),
    });
    expect(code, JSON.stringify(notes)).toBe(0);
    expect(Object.keys(outcomes).indexOf('Widget/held')).toBeLessThan(Object.keys(outcomes).indexOf('Gadget/holder'));
    expect((await cluster.get(namespaceNamed(shop))).metadata.labels.team).toBe('a');

    const { metadata } = await cluster.get(held);
    expect(metadata.annotations).toEqual({ [RESTORED_FROM]: held.metadata.uid });
    expect(metadata.labels?.[LABEL]).toBeUndefined();
    expect(metadata.finalizers).toEqual(['example.com/injected']);
    expect(await cluster.delete(held, { dryRun: true })).toMatchObject({ code: 409 });
    expect((await cluster.get(headless)).spec.clusterIP).toBe('None');
    expect((await cluster.get(exposed)).spec.ports).toMatchObject([{ nodePort: 30_080 }, { port: 81 }]);
    expect(notes['Service/exposed']).toBe(`it gets a new node port in place of ${exposed.spec.ports[1].nodePort}`);
    const again = await cluster.get(migration);
    expect(Object.values(again.spec.selector.matchLabels)).toEqual([again.metadata.uid]);
    expect(await cluster.get(secret)).toMatchObject({ immutable: true, data: { binary } });
    await isBound(kept.claim, kept.volume);
    expect(notes['PersistentVolumeClaim/lost']).toMatch(/DATA IS NOT RESTORED.*no backup of volumes/);
    expect((await cluster.get(lost.claim)).spec.volumeName).toBeUndefined();

    await cluster.delete(headless);
    const rerun = await restore(cluster, 'ns/shop');
    expect(Object.entries(rerun.outcomes).filter(([, outcome]) => outcome !== 'already there')).toEqual([
      ['Service/headless', 'restored'],
    ]);
    expect(rerun.code).toBe(0);

    expect(await helm('list')).toMatch(/web\s+shop\s+1\s.*deployed/);
    await helm('upgrade', 'web', chart, '--set', 'colour=blue');
    expect((await cluster.get(configMap(shop, 'settings'))).data).toEqual({ colour: 'blue' });
    await until(
      async () => (await cluster.list(core('Pod'), { namespace: shop, labelSelector: 'app=web' })).length === 1,
    );
  });

  it("binds a StatefulSet's claim to its volume again, and gives its Pods the old default ServiceAccount's settings", async () => {
    const namespace = await cluster.namespace();
    const settings = { imagePullSecrets: [{ name: 'registry' }], automountServiceAccountToken: false };
    const account = await cluster.patch(core('ServiceAccount', namespace, 'default'), settings);
    const { claim, volume } = await boundClaim(namespace, 'data-db-0', 'Retain');
    await cluster.create(statefulSetOn(claim));
    await until(async () => (await cluster.get(claim)).metadata.ownerReferences);
    await cluster.delete(namespaceNamed(namespace));
    const { code, outcomes } = await restore(cluster, `ns/${namespace}`);
    expect([code, outcomes]).toMatchObject([
      0,
      { 'PersistentVolumeClaim/data-db-0': 'restored', 'ServiceAccount/default': 'restored' },
    ]);
    await isBound(claim, volume);
    expect(await cluster.get(account)).toMatchObject(settings);
    const pod = await until(() => cluster.get(core('Pod', namespace, 'db-0')));
    expect(pod.spec.imagePullSecrets).toEqual(settings.imagePullSecrets);
  });

  it('holds back a StatefulSet and its owner while its claim fails, and finishes when it is run again', async () => {
    const namespace = await cluster.namespace();
    const { claim, volume } = await boundClaim(namespace, 'data-db-0', 'Retain', namespace);
    const database = await cluster.create(widget(namespace, 'database'));
    const set = await cluster.create(statefulSetOn(claim, ownedBy(database)));
    await cluster.create(configMap(namespace, 'unrelated'));
    const mend = await refusing(claim);
    await cluster.delete(namespaceNamed(namespace));

    const { code, outcomes, notes } = await restore(cluster, `ns/${namespace}`);
    expect([code, outcomes]).toMatchObject([
      1,
      {
        'PersistentVolumeClaim/data-db-0': 'failed',
        'Widget/database': 'failed',
        'StatefulSet/db': 'failed',
        'ConfigMap/unrelated': 'restored',
      },
    ]);
    expect(notes['Widget/database']).toContain(`held back until PersistentVolumeClaim ${namespace}/data-db-0`);
    expect(await cluster.get(set)).toBeUndefined();

    await mend();
    expect((await restore(cluster, `ns/${namespace}`)).code).toBe(0);
    await isBound(claim, volume);
    expect((await cluster.get(set)).metadata.ownerReferences).toMatchObject([
      { uid: (await cluster.get(database)).metadata.uid },
    ]);
  });

  it('holds back a claim and its StatefulSet, in the plan already, while the copy of its volume cannot be read', async () => {
    const namespace = await cluster.namespace();
    const { claim, volume } = await boundClaim(namespace, 'data-db-0', 'Retain', namespace);
    await cluster.create(statefulSetOn(claim));
    for (const object of [namespaceNamed(namespace), volume]) {
      await cluster.delete(object);
      await cluster.gone(object);
    }
    const [{ name }] = await copiesOf(cluster, volume);
    const secret = await cluster.get(core('Secret', 'kubehold-system', name));
    await cluster.patch(secret, { data: { 'objects.json.gz': '' } });
    for (const flags of [['--dry-run'], []]) {
      const { outcomes, notes } = await restore(cluster, `ns/${namespace}`, ...flags);
      expect(outcomes).toMatchObject({ 'PersistentVolumeClaim/data-db-0': 'failed', 'StatefulSet/db': 'failed' });
      expect(notes['StatefulSet/db']).toContain('held back until PersistentVolumeClaim');
    }

    await cluster.patch(secret, { data: secret.data });
    expect((await restore(cluster, `ns/${namespace}`)).code).toBe(0);
    await isBound(claim, volume);
  });

  it('holds back a StatefulSet while another claim has the name of its own', async () => {
    const namespace = await cluster.namespace();
    const { claim, volume } = await boundClaim(namespace, 'data-db-0', 'Retain', namespace);
    const set = await cluster.create(statefulSetOn(claim));
    await until(async () => (await cluster.get(claim)).metadata.ownerReferences);
    await cluster.delete(set);
    await cluster.gone(claim);
    const spec = { ...claim.spec, storageClassName: 'none', volumeName: undefined };
    const other = await cluster.create(core('PersistentVolumeClaim', namespace, 'data-db-0', {}, { spec }));
    expect((await restore(cluster, 'sts/db', '-n', namespace)).outcomes).toMatchObject({
      'PersistentVolumeClaim/data-db-0': 'name taken',
      'StatefulSet/db': 'failed',
    });

    await cluster.delete(other);
    await cluster.gone(other);
    expect((await restore(cluster, 'sts/db', '-n', namespace)).code).toBe(0);
    await isBound(claim, volume);
  });

  it('holds back what an owner with a damaged copy owns, unless it is asked for alone', async () => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(configMap(namespace, 'owner'));
    const child = await cluster.create(configMap(namespace, 'child', {}, ownedBy(owner)));
    await cluster.delete(owner);
    await cluster.gone(child);
    const [{ name }] = await copiesOf(cluster, owner);
    await cluster.patch(core('Secret', 'kubehold-system', name), { data: { 'objects.json.gz': '' } });
    const { outcomes, notes } = await restore(cluster, 'cm/owner', '-n', namespace);
    expect(outcomes).toEqual({ 'ConfigMap/owner': 'failed', 'ConfigMap/child': 'failed' });
    expect(notes['ConfigMap/child']).toContain(`held back until ConfigMap ${namespace}/owner`);
    expect((await restore(cluster, 'cm/child', '-n', namespace)).code).toBe(0);
  });

  it('adds its settings only to a default ServiceAccount that has none', async () => {
    const namespace = await cluster.namespace();
    const plain = await cluster.get(core('ServiceAccount', namespace, 'default'));
    const entry = entryOf(await cluster.resource(plain), plain);
    const give = (name) => {
      const copy = { ...plain, imagePullSecrets: [{ name }] };
      return returnSettings(cluster.client, entry, prepare(copy).manifest, copy);
    };
    expect([await give('first'), await give('second')]).toEqual([true, false]);
    expect((await cluster.get(plain)).imagePullSecrets).toEqual([{ name: 'first' }]);
  });

  it("warns before it puts a namespace's Secrets into another of that name", async () => {
    const name = await cluster.namespace();
    await cluster.create(core('Secret', name, 'private'));
    await cluster.delete(namespaceNamed(name));
    await cluster.gone(namespaceNamed(name));
    expect(await succeeds(cluster.kubehold(['deleted']))).toContain('-A looks in the whole cluster');
    await cluster.namespace({ name });
    const { stdout } = await cluster.kubehold(['restore', `ns/${name}`], answering('n'));
    expect(stdout).toContain('ANOTHER NAMESPACE HAS THIS NAME NOW');
  });

  it('tells deletions of one name apart, takes the newest, and overwrites nothing', async () => {
    const namespace = await cluster.namespace();
    const versions = [];
    for (const version of ['1', '2']) {
      versions.push(await cluster.create(configMap(namespace, 'prices', { version, on: 'yes' })));
      await cluster.delete(versions.at(-1));
    }
    const [older, newer] = versions.map(({ metadata }) => metadata.uid);
    const named = ['cm/prices', '-n', namespace];
    expect((await deletedIn(cluster, ...named)).map(({ uid }) => uid)).toEqual([newer, older]);
    const printed = await succeeds(cluster.kubehold(['restore', ...named, '--uid', older.slice(0, 8), '--print']));
    const parsed = await succeeds(
      cluster.kubectl(['create', '--dry-run=server', '-o', 'yaml', '-f', '-'], { input: printed }),
    );
    expect(objectsIn(parsed)).toMatchObject([{ data: { version: '1', on: 'yes' } }]);
    expect(await cluster.kubehold(['restore', ...named], answering('n'))).toMatchObject({ code: 1 });
    expect(await cluster.get(versions[0])).toBeUndefined();

    expect(await succeeds(cluster.kubehold(['restore', ...named], answering('y')))).toContain('1 restored.');
    const taken = await restore(cluster, ...named, '--uid', older);
    expect(taken).toMatchObject({ code: 1, outcomes: { 'ConfigMap/prices': 'name taken' } });
    expect((await cluster.get(versions[0])).data.version).toBe('2');
  });

  it('brings back an owner with what the garbage collector took, and not what went before', async () => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(configMap(namespace, 'owner'));
    const child = await cluster.create(core('Secret', namespace, 'child', ownedBy(owner)));
    const grandchild = await cluster.create(configMap(namespace, 'grandchild', {}, ownedBy(child)));
    await cluster.delete(await cluster.create(configMap(namespace, 'earlier', {}, ownedBy(owner))));
    await cluster.delete(owner);
    await cluster.gone(grandchild);
    const { code, outcomes } = await restore(cluster, 'cm', 'owner', '-n', namespace);
    expect([code, ...Object.keys(outcomes)]).toEqual([0, 'ConfigMap/owner', 'Secret/child', 'ConfigMap/grandchild']);
    const [first, second, third] = await Promise.all([owner, child, grandchild].map((each) => cluster.get(each)));
    expect(second.metadata.ownerReferences).toMatchObject([{ uid: first.metadata.uid }]);
    expect(third.metadata.ownerReferences).toMatchObject([{ uid: second.metadata.uid }]);
    await restore(cluster, 'cm/earlier', '-n', namespace);
    expect((await cluster.get(configMap(namespace, 'earlier'))).metadata.ownerReferences).toMatchObject([
      { uid: first.metadata.uid },
    ]);
  });

  it("brings back what one user deleted, a collection's objects among it", async () => {
    const namespace = await cluster.namespace();
    const deleting = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['deletecollection'] }];
    const kubeconfig = await userWith(cluster, namespace, 'alice', { local: deleting });
    for (const name of ['a', 'b', 'c'])
      await cluster.create(configMap(namespace, name, {}, { labels: { batch: 'x' } }));
    await cluster.delete(configMap(namespace, 'c'));
    const by = `system:serviceaccount:${namespace}:alice`;
    const path = `/api/v1/namespaces/${namespace}/configmaps`;
    await until(() =>
      cluster.client.request({
        method: 'DELETE',
        path,
        query: { labelSelector: 'batch' },
        headers: { 'impersonate-user': by },
      }),
    );
    const { outcomes } = await restore(cluster, '-A', '--by', by, '--since', '1h');
    expect(outcomes).toEqual({ 'ConfigMap/a': 'restored', 'ConfigMap/b': 'restored' });
    expect(await cluster.kubehold(['deleted'], { kubeconfig })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('for administrators'),
    });
  });

  it("brings back a CRD with its objects, whole in every version and up to etcd's limit", async () => {
    const definition = crd('Sprocket', { group: 'parts.example.com', versions: ['v1', 'v2'] });
    definition.spec.versions[1].schema.openAPIV3Schema = {
      type: 'object',
      properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
    };
    await cluster.installCrds(definition);
    const namespace = await cluster.namespace();
    const sprocket = (name, spec) => ({
      apiVersion: 'parts.example.com/v1',
      kind: 'Sprocket',
      metadata: { namespace, name },
      spec,
    });
    const small = await cluster.create({
      ...sprocket('small', { size: 1, onlyInV1: true }),
      status: { plain: 'data' },
    });
    const large = await cluster.create(sprocket('large', { blob: randomBytes(1_100_000).toString('base64') }));
    const exact = '"serial": 9007199254740993';
    const input = JSON.stringify(sprocket('exact', { serial: 0 })).replace('"serial":0', exact);
    await succeeds(cluster.kubectl(['create', '-f', '-'], { input }));
    expect(await cluster.delete(definition)).toMatchObject({ code: 200, warnings: [] });
    await cluster.gone(definition);
    expect((await copiesOf(cluster, large))[0].index.parts).toHaveLength(1);

    const one = await restore(cluster, 'sprocket/small', '-n', namespace);
    expect(Object.values(one.outcomes)).toEqual(['restored', 'restored']);
    expect((await restore(cluster, 'crd/sprockets.parts.example.com')).code).toBe(0);
    expect(await cluster.get(small)).toMatchObject({ spec: small.spec, status: small.status });
    expect((await cluster.get(large)).spec.blob === large.spec.blob).toBe(true);
    expect(
      await succeeds(
        cluster.kubectl(['get', 'sprockets.v1.parts.example.com', 'exact', '-n', namespace, '-o', 'json']),
      ),
    ).toContain(exact);

    await succeeds(cluster.kubehold(['forget', 'sprocket/small', '-n', namespace, '--yes']));
    await succeeds(cluster.kubehold(['forget', 'sprocket/large', '-n', namespace, '--yes']));
    const left = (await storedIn(cluster)).filter(
      ({ index }) => index.with && index.entries.some(({ kind }) => kind === 'Sprocket'),
    );
    const objects = await Promise.all(left.map(async ({ name }) => (await archiveIn(cluster).open(name)).objects));
    expect(objects.flat().map(({ metadata }) => metadata.name)).toEqual(['exact']);
    expect((await storedIn(cluster)).filter(({ role }) => role === 'part')).toEqual([]);
  });

  it('brings a retained volume back with its claim', async () => {
    const namespace = await cluster.namespace();
    const { claim, volume } = await boundClaim(namespace, 'both', 'Retain');
    for (const object of [claim, volume]) {
      await cluster.delete(object);
      await cluster.gone(object);
    }
    const { outcomes } = await restore(cluster, 'pvc/both', '-n', namespace);
    expect(outcomes).toEqual({ 'PersistentVolume/both': 'restored', 'PersistentVolumeClaim/both': 'restored' });
    await isBound(claim, volume);
  });

  it('leaves the fields of an object to the one manager that they had', async () => {
    const namespace = await cluster.namespace();
    await succeeds(cluster.kubectl(['create', 'configmap', 'plain', '--from-literal=a=1', '-n', namespace]));
    await cluster.delete(configMap(namespace, 'plain'));
    expect((await restore(cluster, 'cm/plain', '-n', namespace)).code).toBe(0);
    const { metadata } = await cluster.get(configMap(namespace, 'plain'));
    expect(metadata.managedFields).toMatchObject([{ manager: 'kubectl-create', operation: 'Update' }]);
  });

  it('finishes an object that an interrupted restore left with its own field manager', async () => {
    const namespace = await cluster.namespace();
    const applied = await cluster.apply(configMap(namespace, 'half', { a: '1' }));
    await cluster.delete(applied);
    await cluster.client.create(await cluster.resource(applied), prepare(applied).manifest);
    expect((await restore(cluster, 'cm/half', '-n', namespace)).outcomes).toEqual({
      'ConfigMap/half': 'already there',
    });
    expect((await cluster.get(applied)).metadata.managedFields).toEqual(applied.metadata.managedFields);
  });

  it('issues a new token in place of a deleted one', async () => {
    const namespace = await cluster.namespace();
    const metadata = { annotations: { 'kubernetes.io/service-account.name': 'default' } };
    const secret = await cluster.create(
      core('Secret', namespace, 'token', metadata, { type: 'kubernetes.io/service-account-token' }),
    );
    await until(async () => (await cluster.get(secret)).data?.token);
    await cluster.delete(secret);
    expect(await succeeds(cluster.kubehold(['restore', 'secret/token', '-n', namespace, '--print']))).not.toMatch(
      /^\s+token:/m,
    );
    expect((await restore(cluster, 'secret/token', '-n', namespace)).notes['Secret/token']).toContain('new token');
    await until(async () => (await cluster.get(secret)).data?.token);
  });
});

describe('the other commands', () => {
  it('say in why and preview what would be copied', async () => {
    const namespace = await cluster.namespace();
    await cluster.apply([widget(namespace, 'custom'), core('Pod', namespace, 'bare', {}, { spec: podSpec() })]);
    expect(await answerOf(cluster, ['why', 'sa/default', '-n', namespace])).toMatchObject({
      copy: { policies: ['undo'], keep: '7d' },
    });
    const { objects } = await answerOf(cluster, ['preview', `ns/${namespace}`]);
    const copied = Object.fromEntries(objects.map(({ object, archived }) => [object.kind, archived]));
    expect(copied).toMatchObject({ Namespace: true, ServiceAccount: true, Widget: true, Pod: false });
  });

  it('work while Kubehold is down, and name the webhook that is in the way', async () => {
    const namespace = await cluster.namespace();
    await cluster.delete(await cluster.create(configMap(namespace, 'plain')));
    await cluster.grant([rights(['configmaps'], ['get', 'list', 'watch', 'patch'], '')]);
    await cluster.delete(await cluster.create(configMap(namespace, 'injected', {}, { labels: { inject: 'yes' } })));
    const target = { apiVersion: 'v1', kind: 'ConfigMap', selector: { matchLabels: { inject: 'yes' } } };
    await cluster.ready(await cluster.create(finalizerPolicy(namespace, { target, failurePolicy: 'Fail' })));
    await server.stop();
    const { code, outcomes, notes } = await restore(cluster, '-n', namespace, '--since', '1h');
    expect([code, outcomes]).toEqual([1, { 'ConfigMap/plain': 'restored', 'ConfigMap/injected': 'failed' }]);
    expect(notes['ConfigMap/injected']).toContain('emergency switch: kubectl delete validatingwebhookconfiguration');
  });

  it('keep the archive through uninstall, which says so', async () => {
    const before = (await storedIn(cluster)).length;
    expect(await succeeds(cluster.kubehold(['uninstall', '--yes']))).toMatch(/The archive stays: \d+ copies/);
    expect(await storedIn(cluster)).toHaveLength(before);
    expect((await restore(cluster, '-A', '--since', '1h', 'cm/injected')).code).toBe(0);
  });
});
