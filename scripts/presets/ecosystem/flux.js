import { CONFIG_MAP, kind, SECRET, SERVICE_ACCOUNT } from '../kinds.js';
import { ecosystemPreset, inSpec } from './preset.js';

const source = (name, plural) => kind('source.toolkit.fluxcd.io/v1', name, plural);
const GIT = source('GitRepository', 'gitrepositories');
const OCI = source('OCIRepository', 'ocirepositories');
const BUCKET = source('Bucket', 'buckets');
const HELM_REPOSITORY = source('HelmRepository', 'helmrepositories');
const HELM_CHART = source('HelmChart', 'helmcharts');
const KUSTOMIZATION = kind('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'kustomizations');
const HELM_RELEASE = kind('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'helmreleases');

/** One that is terminating prunes from its inventory and reads no source. It may have to prune that very source. */
const when = '!has(object.metadata.deletionTimestamp)';

/** With a kubeConfig, the ServiceAccount that is impersonated is one of the remote cluster. */
const IS_LOCAL = '!has(object.spec.kubeConfig)';

/** helm-controller labels the HelmChart that it makes for a HelmRelease, and deletes it with that. */
const NOT_GENERATED = { matchExpressions: [{ key: 'helm.toolkit.fluxcd.io/name', operator: 'DoesNotExist' }] };

const BY_KUSTOMIZATION = { holder: KUSTOMIZATION, when, paths: ['spec.sourceRef'], scope: 'Cluster' };
const BY_CHART_REF = { holder: HELM_RELEASE, when, paths: ['spec.chartRef'], scope: 'Cluster' };
const BY_CHARTS = [
  { holder: HELM_RELEASE, when, paths: ['spec.chart.spec.sourceRef'], scope: 'Cluster' },
  { holder: HELM_CHART, selector: NOT_GENERATED, when, paths: ['spec.sourceRef'] },
];

const naming = (holder, ...fields) => ({ holder, paths: inSpec(fields) });
const VALUES = [
  { ...naming(KUSTOMIZATION, 'postBuild.substituteFrom[*]'), when },
  { ...naming(HELM_RELEASE, 'valuesFrom[*]'), when },
];

export const flux = ecosystemPreset(
  'flux',
  [
    'Flux: a source stays while a Kustomization or a HelmRelease in any namespace reads it. The Secrets, ConfigMaps and',
    'ServiceAccounts that these name are put back.',
    'The role can read, create, change and delete every Secret, ConfigMap and ServiceAccount.',
  ],
  [
    {
      target: GIT,
      relations: [BY_KUSTOMIZATION, ...BY_CHARTS, { ...naming(GIT, 'include[*].repository'), when }],
    },
    { target: OCI, relations: [BY_KUSTOMIZATION, BY_CHART_REF] },
    { target: BUCKET, relations: [BY_KUSTOMIZATION, ...BY_CHARTS] },
    { target: HELM_REPOSITORY, relations: BY_CHARTS },
    { target: HELM_CHART, selector: NOT_GENERATED, relations: [BY_CHART_REF] },
    {
      target: SECRET,
      relations: [
        naming(GIT, 'secretRef', 'proxySecretRef', 'verify.secretRef'),
        naming(OCI, 'secretRef', 'certSecretRef', 'proxySecretRef', 'verify.secretRef', 'verify.trustedRootSecretRef'),
        naming(BUCKET, 'secretRef', 'certSecretRef', 'proxySecretRef', 'sts.secretRef', 'sts.certSecretRef'),
        naming(HELM_REPOSITORY, 'secretRef', 'certSecretRef'),
        // Also that of a HelmRelease's chart, which is in the namespace of its source.
        naming(HELM_CHART, 'verify.secretRef'),
        naming(KUSTOMIZATION, 'decryption.secretRef', 'kubeConfig.secretRef'),
        naming(HELM_RELEASE, 'kubeConfig.secretRef'),
        ...VALUES,
      ],
    },
    {
      target: CONFIG_MAP,
      relations: [...[KUSTOMIZATION, HELM_RELEASE].map((each) => naming(each, 'kubeConfig.configMapRef')), ...VALUES],
    },
    {
      target: SERVICE_ACCOUNT,
      relations: [
        ...[KUSTOMIZATION, HELM_RELEASE].map((each) => ({ ...naming(each, 'serviceAccountName'), when: IS_LOCAL })),
        naming(KUSTOMIZATION, 'decryption.serviceAccountName'),
        ...[GIT, OCI, BUCKET].map((each) => naming(each, 'serviceAccountName')),
      ],
    },
  ],
);
