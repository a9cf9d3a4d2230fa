/** The one name of all built-in controllers, unless they run with `--use-service-account-credentials`. */
const CONTROLLER_MANAGER = 'system:kube-controller-manager';

export const GARBAGE_COLLECTOR = 'system:serviceaccount:kube-system:generic-garbage-collector';
export const NAMESPACE_CONTROLLER = 'system:serviceaccount:kube-system:namespace-controller';

export function mayBeGarbageCollector(username: string): boolean {
  return username === GARBAGE_COLLECTOR || username === CONTROLLER_MANAGER;
}

export function mayBeNamespaceController(username: string): boolean {
  return username === NAMESPACE_CONTROLLER || username === CONTROLLER_MANAGER;
}
