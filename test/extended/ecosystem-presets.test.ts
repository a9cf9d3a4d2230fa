// One preset at a time, so that each has no rights but its own.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { RETRY_AFTER_SECONDS } from '../../src/decisions/waiting.ts';
import { parsePath } from '../../src/policy/paths/path.ts';
import { unreachablePath } from '../../src/policy/paths/schema-paths.ts';
import { until, useCluster } from '../support/cluster.ts';
import { crdsOfPreset, gatewayCrd } from '../support/ecosystem-crds.ts';
import { fieldsWith, leavesOf } from '../support/pod-spec-places.ts';
import { holds, objectsOfPreset, rulesOfPreset } from '../support/preset-policies.ts';
import { core, LINGER, release } from '../support/workloads.ts';

const cluster = useCluster();
const hasRealCrds = Boolean(process.env.KUBEHOLD_TEST_CRDS);

beforeAll(() => cluster.serve());

const maker =
  (apiVersion) =>
  (kind, namespace, name, spec, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { namespace, name, ...metadata },
    spec,
  });
const createAll = (...objects) => Promise.all(objects.map((object) => cluster.create(object)));
const secret = (namespace, name) => core('Secret', namespace, name);
const configMap = (namespace, name) => core('ConfigMap', namespace, name);

/** What deleting each would meet. `restored` is a deletion that passes with a warning. */
function verdicts(...objects) {
  const verdictOn = async (object) => {
    const { code, warnings, message } = await cluster.delete(object, { dryRun: true });
    return code === 200 ? (warnings.length > 0 ? 'restored' : 'free') : code === 409 ? 'refused' : message;
  };
  return Promise.all(objects.map(verdictOn));
}

async function comesBack(policyName, object) {
  const policy = { apiVersion: 'kubehold.io/v1alpha1', kind: 'DeletionPolicy', metadata: { name: policyName } };
  await cluster.ready(await cluster.patch(policy, { spec: { restoreAfter: '1s' } }));
  const { uid } = (await cluster.get(object)).metadata;
  expect(await cluster.delete(object)).toMatchObject({ code: 200 });
  expect((await until(() => cluster.get(object))).metadata.uid).not.toBe(uid);
}

/** `others` matches the places in the real schemas that mention a Secret or a ConfigMap, yet must hold none. */
function usePreset(name, others) {
  const [role, ...policies] = objectsOfPreset(name);
  const crds = crdsOfPreset(name);

  it('waits quietly for its CRDs, and is Ready once they are there', async () => {
    await cluster.applyPreset(name, { ready: false });
    for (const policy of policies) {
      await until(() => cluster.condition(policy, 'Waiting'), { what: `${policy.metadata.name} waits` });
      expect(await cluster.condition(policy)).toBeUndefined();
    }
    await cluster.installCrds(crds);
    await Promise.all(policies.map((policy) => cluster.ready(policy)));
  });

  // Under `ifServed`, a misspelt path would leave the policy Ready.
  it.runIf(hasRealCrds)('has only paths that the real schemas have', () => {
    const dead = policies.flatMap(({ spec }) =>
      spec.referencedBy.flatMap(({ kind, paths = [] }) => {
        const version = crds.find((crd) => crd.spec.names.kind === kind)?.spec.versions.find(({ storage }) => storage);
        const isDead = (path) =>
          unreachablePath(parsePath(path), { schema: version.schema.openAPIV3Schema, resolveRef: () => undefined });
        return version ? paths.filter(isDead).map((path) => `${kind} ${path}`) : [];
      }),
    );
    expect(dead).toEqual([]);
  });

  if (others) {
    it.runIf(hasRealCrds)('covers every Secret and ConfigMap that the real schemas can name', async () => {
      const rules = rulesOfPreset(name);
      const missed = [];
      let checked = 0;
      for (const { spec } of crds) {
        const { kind } = spec.names;
        const apiVersion = `${spec.group}/${spec.versions.find(({ storage }) => storage).name}`;
        // The OpenAPI document follows a CRD only after a while.
        const leaves = await until(() => leavesOf(cluster, { apiVersion, kind }));
        const isKeySelector = (place) => leaves.includes(place.replace(/name$/, 'optional'));
        const places = leaves
          .filter((place) => /(\.name|SecretName|secretName|secrets\[\*\]|configMaps\[\*\])$/.test(place))
          .filter(
            (place) => /secret|configMap|credentials/i.test(place) || (place.endsWith('.name') && isKeySelector(place)),
          )
          .filter((place) => !others.test(`${kind} ${place}`));
        for (const place of places) {
          const rule = rules[`${name}-${/configMap/.test(place) ? 'configmaps' : 'secrets'}`];
          const namespace = spec.scope === 'Namespaced' ? name : undefined;
          const holder = { kind, metadata: { namespace, name: 'holder' }, ...fieldsWith(place, 'wanted') };
          checked++;
          if (!holds(rule, holder, { namespace: name, name: 'wanted' })) missed.push(`${kind} ${place}`);
        }
      }
      expect(missed).toEqual([]);
      expect(checked).toBeGreaterThan(20);
    });
  }

  afterAll(async () => {
    await Promise.all(policies.map((policy) => cluster.delete(policy)));
    await cluster.revoke(role);
  });
}

describe('cert-manager', () => {
  // A Certificate's Secret is its output, which people delete to have it issued again.
  usePreset('cert-manager', /^Certificate |podTemplate/);
  const object = maker('cert-manager.io/v1');
  const selfSigned = { selfSigned: {} };
  const certificate = (namespace, name, issuerRef) =>
    object('Certificate', namespace, name, { secretName: name, dnsNames: ['example.com'], issuerRef });
  const ingress = (namespace, name, annotations) =>
    maker('networking.k8s.io/v1')(
      'Ingress',
      namespace,
      name,
      { defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
      { annotations },
    );

  it.each([
    ['no kind', (n, name) => certificate(n, 'c', { name }), ['refused', 'free']],
    ['an empty group and kind', (n, name) => certificate(n, 'c', { name, group: '', kind: '' }), ['refused', 'free']],
    ['the kind ClusterIssuer', (n, name) => certificate(n, 'c', { name, kind: 'ClusterIssuer' }), ['free', 'refused']],
    ['an external group', (n, name) => certificate(n, 'c', { name, group: 'example.com' }), ['free', 'free']],
    ['the annotation issuer', (n, name) => ingress(n, 'i', { 'cert-manager.io/issuer': name }), ['refused', 'free']],
    [
      'the annotation cluster-issuer',
      (n, name) => ingress(n, 'i', { 'cert-manager.io/cluster-issuer': name }),
      ['free', 'refused'],
    ],
    [
      'the annotations issuer and issuer-kind',
      (n, name) => ingress(n, 'i', { 'cert-manager.io/issuer': name, 'cert-manager.io/issuer-kind': 'ClusterIssuer' }),
      ['free', 'refused'],
    ],
    ['no annotation', (n) => ingress(n, 'i'), ['free', 'free']],
  ])('tells an Issuer from a ClusterIssuer of the same name, given %s', async (_, holder, expected) => {
    const name = await cluster.namespace();
    const issuers = [object('Issuer', name, name, selfSigned), object('ClusterIssuer', undefined, name, selfSigned)];
    await createAll(...issuers, holder(name, name));
    expect(await verdicts(...issuers)).toEqual(expected);
  });

  it("puts back an issuer's Secret, and leaves alone a namesake and what a Certificate made", async () => {
    const [own, shop] = await Promise.all([cluster.namespace({ name: 'cert-manager' }), cluster.namespace()]);
    const secrets = [secret(shop, 'ca'), secret(own, 'root'), secret(shop, 'root'), secret(shop, 'issued')];
    await createAll(
      ...secrets,
      object('Issuer', shop, 'ca', { ca: { secretName: 'ca' } }),
      object('ClusterIssuer', undefined, 'root', { ca: { secretName: 'root' } }),
      certificate(shop, 'issued', { name: 'ca' }),
    );
    expect(await verdicts(...secrets)).toEqual(['restored', 'restored', 'free', 'free']);
    await comesBack('cert-manager-secrets', secrets[1]);
  });
});

describe('gateway-api', () => {
  usePreset('gateway-api');
  const object = maker('gateway.networking.k8s.io/v1');
  const service = (namespace, name, metadata) =>
    core('Service', namespace, name, metadata, { spec: { type: 'ExternalName', externalName: 'example.com' } });
  const gateway = (namespace, listener = { protocol: 'HTTP' }) =>
    object('Gateway', namespace, 'edge', {
      gatewayClassName: namespace,
      listeners: [{ name: 'web', port: 443, ...listener }],
    });

  it('holds a class, a Gateway, backends and certificates, across namespaces', async () => {
    const [infra, shop] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const edge = gateway(infra, { protocol: 'HTTPS', tls: { certificateRefs: [{ namespace: shop, name: 'tls' }] } });
    const held = [
      object('GatewayClass', undefined, infra, { controllerName: 'example.com/gateway' }),
      edge,
      service(shop, 'web'),
      service(infra, 'mirror'),
    ];
    const others = [gateway(shop), service(infra, 'web'), service(shop, 'bucket'), secret(infra, 'tls')];
    const route = object('HTTPRoute', shop, 'web', {
      parentRefs: [{ namespace: infra, name: 'edge' }],
      rules: [
        {
          backendRefs: [
            { name: 'web', port: 80 },
            { group: 'example.com', kind: 'Bucket', name: 'bucket' },
          ],
          filters: [
            { type: 'RequestMirror', requestMirror: { backendRef: { namespace: infra, name: 'mirror', port: 80 } } },
          ],
        },
      ],
    });
    await createAll(...held, ...others, route, secret(shop, 'tls'));
    expect(await verdicts(...held)).toEqual(held.map(() => 'refused'));
    expect(await verdicts(...others)).toEqual(others.map(() => 'free'));
    await comesBack('gateway-api-secrets', secret(shop, 'tls'));
    await cluster.delete(route);
    expect(await verdicts(...held.slice(1))).toEqual(['free', 'free', 'free']);
  });

  it("lets cert-manager delete a solver's Service before its route", async () => {
    const namespace = await cluster.namespace();
    const solver = service(namespace, 'solver', { labels: { 'acme.cert-manager.io/http01-solver': 'true' } });
    await createAll(
      solver,
      object('HTTPRoute', namespace, 'r', { rules: [{ backendRefs: [{ name: 'solver', port: 80 }] }] }),
    );
    expect(await verdicts(solver)).toEqual(['free']);
  });

  it('takes up a kind of route that is installed later, in an older version', async () => {
    const namespace = await cluster.namespace();
    await cluster.installCrds(gatewayCrd('TLSRoute', { versions: ['v1alpha2'] }));
    const spec = { parentRefs: [{ name: 'edge' }], rules: [{ backendRefs: [{ name: 'db', port: 5432 }] }] };
    const used = [gateway(namespace), service(namespace, 'db')];
    await createAll(...used, maker('gateway.networking.k8s.io/v1alpha2')('TLSRoute', namespace, 'db', spec));
    expect(await verdicts(...used)).toEqual(['refused', 'refused']);
    expect(await cluster.condition(objectsOfPreset('gateway-api')[2])).toMatchObject({ status: 'True' });
  });
});

describe('flux', () => {
  // The first is held through the HelmChart that is made from it; the others are tried below, with their kinds.
  usePreset('flux', /chart\.spec\.verify|valuesFrom|substituteFrom/);
  const interval = '1m';
  const source = (kind, namespace, name, spec, metadata) =>
    maker('source.toolkit.fluxcd.io/v1')(kind, namespace, name, { interval, ...spec }, metadata);
  const git = (namespace, spec) => source('GitRepository', namespace, 'app', { url: 'https://example.com/a', ...spec });
  const oci = (namespace) => source('OCIRepository', namespace, 'app', { url: 'oci://example.com/a' });
  const kustomization = (namespace, spec, metadata) =>
    maker('kustomize.toolkit.fluxcd.io/v1')(
      'Kustomization',
      namespace,
      'app',
      { interval, prune: true, ...spec },
      metadata,
    );
  const helmRelease = (namespace, name, spec) =>
    maker('helm.toolkit.fluxcd.io/v2')('HelmRelease', namespace, name, { interval, ...spec });

  it('holds what a Kustomization reads, and lets a terminating one prune its own source', async () => {
    const [system, shop] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const repository = git(system, { secretRef: { name: 'git' } });
    const inert = [
      secret(system, 'git'),
      secret(shop, 'sops'),
      configMap(shop, 'vars'),
      core('ServiceAccount', shop, 'flux'),
    ];
    const others = [oci(system), git(shop), secret(shop, 'vars')];
    const app = kustomization(
      shop,
      {
        sourceRef: { kind: 'GitRepository', namespace: system, name: 'app' },
        decryption: { provider: 'sops', secretRef: { name: 'sops' } },
        postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'vars' }] },
        serviceAccountName: 'flux',
      },
      { finalizers: [LINGER] },
    );
    await createAll(repository, ...inert, ...others, app);
    expect(await verdicts(repository, ...others)).toEqual(['refused', 'free', 'free', 'free']);
    expect(await verdicts(...inert)).toEqual(inert.map(() => 'restored'));
    await comesBack('flux-serviceaccounts', inert.at(-1));
    await cluster.delete(app);
    expect(await verdicts(repository)).toEqual(['free']);
    await release(cluster, app);
  });

  it("holds no namesake of a remote cluster's ServiceAccount", async () => {
    const namespace = await cluster.namespace();
    const remote = { kubeConfig: { secretRef: { name: 'remote' } }, serviceAccountName: 'flux' };
    const ref = { kind: 'OCIRepository', name: 'app' };
    const [account] = await createAll(
      core('ServiceAccount', namespace, 'flux'),
      kustomization(namespace, { ...remote, sourceRef: ref }),
      helmRelease(namespace, 'app', { ...remote, chartRef: ref }),
    );
    expect(await verdicts(account)).toEqual(['free']);
  });

  it('holds what a HelmRelease reads, but not the HelmChart that helm-controller made and will delete', async () => {
    const namespace = await cluster.namespace();
    const template = { chart: 'app', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const repository = source('HelmRepository', namespace, 'charts', { url: 'https://example.com' });
    const generated = source('HelmChart', namespace, 'generated', template, {
      labels: { 'helm.toolkit.fluxcd.io/name': 'a', 'helm.toolkit.fluxcd.io/namespace': namespace },
    });
    const own = source('HelmChart', namespace, 'own', {
      chart: 'app',
      sourceRef: { kind: 'GitRepository', name: 'app' },
    });
    const held = [repository, own, git(namespace), oci(namespace)];
    const first = helmRelease(namespace, 'a', {
      chart: { spec: template },
      valuesFrom: [{ kind: 'Secret', name: 'values' }],
    });
    await createAll(
      ...held,
      generated,
      secret(namespace, 'values'),
      first,
      helmRelease(namespace, 'b', { chartRef: { kind: 'HelmChart', name: 'own' } }),
      helmRelease(namespace, 'c', { chartRef: { kind: 'HelmChart', name: 'generated' } }),
      helmRelease(namespace, 'd', { chartRef: { kind: 'OCIRepository', name: 'app' } }),
    );
    expect(await verdicts(...held)).toEqual(held.map(() => 'refused'));
    expect(await verdicts(generated, secret(namespace, 'values'))).toEqual(['free', 'restored']);
    await cluster.delete(first);
    expect(await verdicts(repository)).toEqual(['free']);
  });
});

describe('argo-cd', () => {
  usePreset('argo-cd');
  const object = maker('argoproj.io/v1alpha1');
  const application = (namespace, project, metadata) =>
    object('Application', namespace, 'app', { project, destination: { name: 'in-cluster' } }, metadata);

  it("holds the project of an Application in any namespace, and not another controller's namesake", async () => {
    const [argo, other, team] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
    const projects = [argo, other].map((namespace) => object('AppProject', namespace, 'team', {}));
    const [app] = await createAll(application(team, 'team'), ...projects);
    expect(await verdicts(...projects)).toEqual(['refused', 'refused']);
    await cluster.patch(app, { status: { controllerNamespace: argo } });
    expect(await verdicts(...projects)).toEqual(['refused', 'free']);
  });

  it('makes the deletion of a project wait for an Application that is terminating', async () => {
    const namespace = await cluster.namespace();
    const [project, app] = await createAll(
      object('AppProject', namespace, 'default', {}),
      application(namespace, '', { finalizers: [LINGER] }),
    );
    await cluster.delete(app);
    const path = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/default`;
    // A deadline that is shorter than the delay keeps the client from trying again.
    const deletion = cluster.client.request({ method: 'DELETE', path, timeoutMs: RETRY_AFTER_SECONDS * 1000 });
    await expect(deletion).rejects.toMatchObject({ code: 429 });
    await release(cluster, app);
    expect(await verdicts(project)).toEqual(['free']);
  });
});

describe('prometheus-operator', () => {
  usePreset('prometheus-operator', /clusterTrustBundle/);
  const object = maker('monitoring.coreos.com/v1');

  it('puts back what servers and monitors name', async () => {
    const namespace = await cluster.namespace();
    const key = (name) => ({ name, key: 'value' });
    const named = [
      ...['mounted', 'thanos', 'alertmanager-main', 'password', 'token'].map((name) => secret(namespace, name)),
      configMap(namespace, 'ca'),
    ];
    const others = [
      secret(namespace, 'ca'),
      configMap(namespace, 'token'),
      secret(namespace, 'prometheus-main-tls-assets-0'),
    ];
    await createAll(
      ...named,
      ...others,
      object('Prometheus', namespace, 'main', { secrets: ['mounted'], thanos: { objectStorageConfig: key('thanos') } }),
      object('Alertmanager', namespace, 'main', {}),
      object('ServiceMonitor', namespace, 'web', {
        selector: {},
        endpoints: [{ basicAuth: { password: key('password') }, tlsConfig: { ca: { configMap: key('ca') } } }],
      }),
      object('PodMonitor', namespace, 'web', {
        selector: {},
        podMetricsEndpoints: [{ bearerTokenSecret: key('token') }],
      }),
    );
    expect(await verdicts(...named)).toEqual(named.map(() => 'restored'));
    expect(await verdicts(...others)).toEqual(others.map(() => 'free'));
    await comesBack('prometheus-operator-configmaps', named.at(-1));
  });
});
