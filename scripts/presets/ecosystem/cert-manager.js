import { INGRESS, kind, SECRET } from '../kinds.js';
import { below, ecosystemPreset, inSpec } from './preset.js';

const GROUP = 'cert-manager.io';
const CERTIFICATE = kind(`${GROUP}/v1`, 'Certificate', 'certificates');
const ISSUER = kind(`${GROUP}/v1`, 'Issuer', 'issuers');
const CLUSTER_ISSUER = kind(`${GROUP}/v1`, 'ClusterIssuer', 'clusterissuers');

const defaults = { group: GROUP, kind: 'Issuer' };
const annotation = (name) => `object.metadata.?annotations[?'${GROUP}/${name}'].orValue('')`;

const USERS_OF_ISSUERS = [
  { holder: CERTIFICATE, paths: ['spec.issuerRef'], defaults },
  {
    holder: INGRESS,
    expression: `{'name': ${annotation('issuer')}, 'kind': ${annotation('issuer-kind')}, 'group': ${annotation('issuer-group')}}`,
    defaults,
  },
];

const SECRETS_OF_ISSUERS = inSpec(
  'ca.secretName',
  below('acme', ['privateKeySecretRef', 'externalAccountBinding.keySecretRef']),
  below('acme.solvers[*].dns01', [
    'acmeDNS.accountSecretRef',
    ...below('akamai', ['accessTokenSecretRef', 'clientSecretSecretRef', 'clientTokenSecretRef']),
    'azureDNS.clientSecretSecretRef',
    'cloudDNS.serviceAccountSecretRef',
    ...below('cloudflare', ['apiKeySecretRef', 'apiTokenSecretRef']),
    'digitalocean.tokenSecretRef',
    'rfc2136.tsigSecretSecretRef',
    ...below('route53', ['accessKeyIDSecretRef', 'secretAccessKeySecretRef']),
  ]),
  below('vault', ['caBundleSecretRef', 'clientCertSecretRef', 'clientKeySecretRef']),
  below('vault.auth', ['appRole.secretRef', 'clientCertificate.secretName', 'kubernetes.secretRef', 'tokenSecretRef']),
  below('venafi', ['cloud.apiTokenSecretRef', 'ngts.credentialsRef', 'tpp.caBundleSecretRef', 'tpp.credentialsRef']),
);

/** A ClusterIssuer's solver Pods run in each Certificate's namespace, so only an Issuer's are known. */
const PULL_SECRETS_OF_SOLVERS = inSpec(
  below(below('acme.solvers[*].http01', ['ingress', 'gatewayHTTPRoute']), ['podTemplate.spec.imagePullSecrets[*]']),
);

export const certManager = ecosystemPreset(
  'cert-manager',
  [
    'cert-manager: an Issuer or a ClusterIssuer stays while a Certificate or an annotated Ingress names it, and a',
    'Secret that an issuer names is put back.',
    "A ClusterIssuer's Secrets are taken to be in the namespace cert-manager. If --cluster-resource-namespace is",
    'another, change defaults.namespace below.',
    'The role can read, create, change and delete every Secret.',
  ],
  [
    { target: ISSUER, relations: USERS_OF_ISSUERS },
    {
      target: CLUSTER_ISSUER,
      relations: [...USERS_OF_ISSUERS, { holder: INGRESS, paths: [`metadata.annotations['${GROUP}/cluster-issuer']`] }],
    },
    {
      target: SECRET,
      relations: [
        { holder: ISSUER, paths: [...SECRETS_OF_ISSUERS, ...PULL_SECRETS_OF_SOLVERS] },
        { holder: CLUSTER_ISSUER, paths: SECRETS_OF_ISSUERS, defaults: { namespace: 'cert-manager' } },
      ],
    },
  ],
);
