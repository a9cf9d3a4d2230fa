import { volumeNameOf, VOLUMES } from '../../../archive/restore/volumes.ts';
import { kindKey, type Kind, type KubeObject } from '../../../kube/objects.ts';
import type { Link } from '../../../policy/projection.ts';

const STORAGE_CLASS = 'storage.k8s.io/StorageClass';

/** Whether Kubernetes works without the object that this reference names, or makes it by itself. */
export function isTolerated(target: Kind, referrer: KubeObject, { key, via }: Link): boolean {
  const name = key.slice(key.indexOf('/') + 1);
  switch (kindKey(target)) {
    case '/PersistentVolumeClaim':
      // The claim of an ephemeral volume is made after its Pod.
      if (kindKey(referrer) === '/Pod') return !via.startsWith('spec.');
      return kindKey(referrer) === 'apps/StatefulSet' && isPlaceholder(referrer, name);
    case '/ServiceAccount':
      return name === 'default';
    case STORAGE_CLASS:
      // A class is needed to make a volume, and no longer once there is one.
      return kindKey(referrer) === kindKey(VOLUMES) || volumeNameOf(referrer) !== undefined;
    case 'networking.k8s.io/IngressClass':
      // The annotation is older than the kind, and needs no object.
      return referrer.metadata.annotations?.['kubernetes.io/ingress.class'] === name;
    default:
      return false;
  }
}

/** Whether nobody needs the object that this referrer names. A volume that was made by hand can have any class name. */
export function standsIn(target: Kind, referrer: KubeObject): boolean {
  const isProvisioned = referrer.metadata.annotations?.['pv.kubernetes.io/provisioned-by'] !== undefined;
  return kindKey(target) === STORAGE_CLASS && kindKey(referrer) === kindKey(VOLUMES) && !isProvisioned;
}

interface StatefulSetSpec {
  readonly template: {
    readonly spec: { readonly volumes?: { name: string; persistentVolumeClaim?: { claimName: string } }[] };
  };
  readonly volumeClaimTemplates?: readonly { readonly metadata?: { readonly name?: string } }[];
}

/** A claim template replaces the Pod template's volume of the same name, whatever claim that names. */
function isPlaceholder(statefulSet: KubeObject, claim: string): boolean {
  const { template, volumeClaimTemplates = [] } = (statefulSet['spec'] ?? {}) as Partial<StatefulSetSpec>;
  const volumes =
    template?.spec.volumes?.filter(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === claim) ?? [];
  return (
    volumes.length > 0 &&
    volumes.every(({ name }) => volumeClaimTemplates.some(({ metadata }) => metadata?.name === name))
  );
}
