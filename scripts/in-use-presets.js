// The source of manifests/presets/*-in-use.yaml, which repeat each place in a Pod spec for eight kinds.
// docs/in-use-presets.md gives the reasons for what holds and what does not.
import { stringify } from 'yaml';

const notFinished = "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])";
const jobNotFinished =
  "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')";
const notAnOldRevision =
  'object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))';

const kind = (apiVersion, name, plural, more) => ({ apiVersion, kind: name, plural, ...more });

const POD = kind('v1', 'Pod', 'pods', { podSpec: 'spec', when: notFinished });
const STATEFUL_SET = kind('apps/v1', 'StatefulSet', 'statefulsets', { podSpec: 'spec.template.spec' });
const WORKLOADS = [
  POD,
  kind('v1', 'ReplicationController', 'replicationcontrollers', {
    podSpec: 'spec.template.spec',
    when: notAnOldRevision,
  }),
  kind('apps/v1', 'ReplicaSet', 'replicasets', { podSpec: 'spec.template.spec', when: notAnOldRevision }),
  kind('apps/v1', 'Deployment', 'deployments', { podSpec: 'spec.template.spec' }),
  STATEFUL_SET,
  kind('apps/v1', 'DaemonSet', 'daemonsets', { podSpec: 'spec.template.spec' }),
  kind('batch/v1', 'Job', 'jobs', { podSpec: 'spec.template.spec', when: jobNotFinished }),
  kind('batch/v1', 'CronJob', 'cronjobs', { podSpec: 'spec.jobTemplate.spec.template.spec' }),
];
const SECRET = kind('v1', 'Secret', 'secrets');
const SERVICE_ACCOUNT = kind('v1', 'ServiceAccount', 'serviceaccounts');
const CLAIM = kind('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
const VOLUME = kind('v1', 'PersistentVolume', 'persistentvolumes');
const INGRESS = kind('networking.k8s.io/v1', 'Ingress', 'ingresses');

const EPHEMERAL_CLAIM = 'volumes[*].ephemeral.volumeClaimTemplate';
const PLUGINS_WITH_SECRET_REF = ['cephfs', 'cinder', 'flexVolume', 'iscsi', 'rbd', 'scaleIO', 'storageos'];

const inContainers = (...places) =>
  ['containers', 'initContainers', 'ephemeralContainers'].flatMap((list) =>
    places.map((place) => `${list}[*].${place}`),
  );
const sourcesOf = (claim) => [`${claim}.spec.dataSource`, `${claim}.spec.dataSourceRef`];
const classOf = (prefix) => [
  `${prefix}spec.storageClassName`,
  `${prefix}metadata.annotations['volume.beta.kubernetes.io/storage-class']`,
];

/** One relation for each kind that has a Pod spec. `ofStatefulSet` are further paths, from the top of that kind. */
function inPodSpecs(places, ofStatefulSet = []) {
  return WORKLOADS.map((holder) => ({
    holder,
    paths: [...places.map((place) => `${holder.podSpec}.${place}`), ...(holder === STATEFUL_SET ? ofStatefulSet : [])],
  }));
}

const NOT_HELM_STORAGE = { matchExpressions: [{ key: 'owner', operator: 'NotIn', values: ['helm'] }] };

/** `outlivesRelease` marks a holder that Helm deletes after the target, or leaves to Kubernetes. */
const PRESETS = {
  'secrets-in-use': {
    header: [
      'A Secret stays while a Pod, a workload, an Ingress or the pull secrets of a ServiceAccount name it.',
      'RBAC cannot grant metadata alone, so this role can read every Secret. Kubehold keeps and logs none of their data.',
      'The right to delete is optional, and used only in a terminating namespace: with it, Pods go before their Secrets,',
      'and the Secrets right after them.',
    ],
    deletes: [POD, SECRET],
    policies: [
      {
        name: 'secrets-in-use',
        target: SECRET,
        selector: NOT_HELM_STORAGE,
        relations: [
          ...inPodSpecs([
            'imagePullSecrets[*].name',
            ...inContainers('env[*].valueFrom.secretKeyRef.name', 'envFrom[*].secretRef.name'),
            'volumes[*].secret.secretName',
            'volumes[*].projected.sources[*].secret.name',
            'volumes[*].csi.nodePublishSecretRef.name',
            'volumes[*].azureFile.secretName',
            ...PLUGINS_WITH_SECRET_REF.map((plugin) => `volumes[*].${plugin}.secretRef.name`),
          ]),
          { holder: INGRESS, paths: ['spec.tls[*].secretName'] },
          { holder: SERVICE_ACCOUNT, paths: ['imagePullSecrets[*].name'], outlivesRelease: true },
        ],
      },
    ],
  },
  'configmaps-in-use': {
    header: [
      'A ConfigMap stays while a Pod or a workload names it. kube-root-ca.crt is left out: Kubernetes puts it back.',
      'The role only reads.',
    ],
    policies: [
      {
        name: 'configmaps-in-use',
        target: kind('v1', 'ConfigMap', 'configmaps'),
        selector: NOT_HELM_STORAGE,
        when: "object.metadata.name != 'kube-root-ca.crt'",
        relations: inPodSpecs([
          ...inContainers('env[*].valueFrom.configMapKeyRef.name', 'envFrom[*].configMapRef.name'),
          'volumes[*].configMap.name',
          'volumes[*].projected.sources[*].configMap.name',
        ]),
      },
    ],
  },
  'volumes-in-use': {
    header: [
      'A PersistentVolumeClaim stays while a Pod or a workload names it, or while the StatefulSet that it was made for',
      'exists. A PersistentVolume stays while a claim names it.',
      'The role only reads: a quicker teardown is not worth the power to delete data.',
    ],
    policies: [
      {
        name: 'volumes-in-use',
        target: CLAIM,
        relations: [
          ...inPodSpecs(
            ['volumes[*].persistentVolumeClaim.claimName', ...sourcesOf(EPHEMERAL_CLAIM)],
            sourcesOf('spec.volumeClaimTemplates[*]'),
          ),
          {
            holder: POD,
            expression:
              "object.spec.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, object.metadata.name + '-' + v.name)",
            outlivesRelease: true,
          },
          {
            holder: STATEFUL_SET,
            expression:
              "object.spec.?volumeClaimTemplates.orValue([]).map(t, t.metadata.name + '-' + object.metadata.name)",
            // TEMPLATE-SET-ORDINAL without the ordinal. Under whenScaled: Delete, a claim that is to go is handed to its Pod.
            targetExpression:
              "object.metadata.name.matches('-[0-9]+$') && !object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'Pod') " +
              "? object.metadata.name.substring(0, object.metadata.name.lastIndexOf('-')) : ''",
          },
        ],
      },
      { name: 'persistentvolumes-in-use', target: VOLUME, relations: [{ holder: CLAIM, paths: ['spec.volumeName'] }] },
    ],
  },
  'serviceaccounts-in-use': {
    header: [
      'A ServiceAccount stays while a Pod or a workload runs as it. One that names none runs as "default".',
      'The right to delete Pods is optional, and used only in a terminating namespace: with it, their tokens stay valid',
      'until they have shut down.',
    ],
    deletes: [POD],
    policies: [
      {
        name: 'serviceaccounts-in-use',
        target: SERVICE_ACCOUNT,
        relations: WORKLOADS.map((holder) => {
          const spec = `object.${holder.podSpec}`;
          return { holder, expression: `${spec}.?serviceAccountName.or(${spec}.?serviceAccount).orValue('default')` };
        }),
      },
    ],
  },
  'classes-in-use': {
    header: [
      'A StorageClass, an IngressClass or a PriorityClass stays while anything names it.',
      'The role only reads.',
    ],
    policies: [
      {
        name: 'storageclasses-in-use',
        target: kind('storage.k8s.io/v1', 'StorageClass', 'storageclasses'),
        relations: [
          { holder: CLAIM, paths: classOf('') },
          { holder: VOLUME, paths: classOf(''), outlivesRelease: true },
          ...inPodSpecs(classOf(`${EPHEMERAL_CLAIM}.`), classOf('spec.volumeClaimTemplates[*].')),
        ],
      },
      {
        name: 'ingressclasses-in-use',
        target: kind('networking.k8s.io/v1', 'IngressClass', 'ingressclasses'),
        relations: [
          { holder: INGRESS, paths: ['spec.ingressClassName', "metadata.annotations['kubernetes.io/ingress.class']"] },
        ],
      },
      {
        name: 'priorityclasses-in-use',
        target: kind('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses'),
        relations: inPodSpecs(['priorityClassName']),
      },
    ],
  },
};

const COMMON_HEADER = [
  'Finished Pods and Jobs and scaled-down old ReplicaSets do not hold, and no deletion is queued.',
  'What Helm installed has a policy of its own, NAME-helm, which only warns: an upgrade that drops a workload deletes',
  'what it uses first, and a refusal would fail it. docs/in-use-presets.md shows how to make it refuse.',
];

const annotated = (key) => `'${key}' in object.metadata.?annotations.orValue({})`;
const IN_RELEASE = annotated('meta.helm.sh/release-name');
const STANDS_ALONE =
  '!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))';

const allOf = (...conditions) => conditions.filter(Boolean).join(' && ') || undefined;

function relationOf({ holder, paths, expression, targetExpression }, when) {
  return { apiVersion: holder.apiVersion, kind: holder.kind, when, paths, expression, targetExpression };
}

function policiesOf({ name, target: { apiVersion, kind: targetKind }, selector, when, relations }) {
  const target = (condition) => ({ apiVersion, kind: targetKind, selector, when: allOf(when, condition) });
  const specs = {
    [name]: {
      target: target(`!(${IN_RELEASE}) && !(${annotated('helm.sh/hook')})`),
      referencedBy: relations.map((relation) => relationOf(relation, relation.holder.when)),
    },
    [`${name}-helm`]: {
      enforcement: 'Warn',
      target: target(IN_RELEASE),
      referencedBy: relations
        .filter(({ outlivesRelease }) => !outlivesRelease)
        .map((relation) => {
          // What stands alone is no old revision.
          const own = relation.holder.when === notAnOldRevision ? undefined : relation.holder.when;
          return relationOf(relation, allOf(STANDS_ALONE, own));
        }),
    },
  };
  return Object.entries(specs).map(([policy, spec]) => ({
    apiVersion: 'kubehold.io/v1alpha1',
    kind: 'DeletionPolicy',
    metadata: { name: policy },
    spec,
  }));
}

function rulesFor(kinds, verbs) {
  const groupOf = ({ apiVersion }) => (apiVersion.includes('/') ? apiVersion.split('/')[0] : '');
  return [...new Set(kinds.map(groupOf))].map((group) => ({
    apiGroups: [group],
    resources: [...new Set(kinds.filter((each) => groupOf(each) === group).map(({ plural }) => plural))],
    verbs,
  }));
}

function roleOf(name, { policies, deletes = [] }) {
  const kinds = policies.flatMap(({ target, relations }) => [target, ...relations.map(({ holder }) => holder)]);
  return {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: { name: `kubehold-${name}`, labels: { 'kubehold.io/aggregate-to-kubehold': 'true' } },
    rules: [...rulesFor(kinds, ['get', 'list', 'watch']), ...rulesFor(deletes, ['delete'])],
  };
}

/** Pairs of a preset's name and its text. */
export function inUsePresets() {
  return Object.entries(PRESETS).map(([name, preset]) => {
    const header = ['', ...preset.header, '', ...COMMON_HEADER].map((line) => `# ${line}`.trim());
    const objects = [roleOf(name, preset), ...preset.policies.flatMap(policiesOf)];
    const options = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 };
    return [name, `${header.join('\n')}\n${objects.map((object) => stringify(object, options)).join('---\n')}`];
  });
}
