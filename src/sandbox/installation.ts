import { randomUUID } from 'node:crypto';
import type { ControlPlane } from './control-plane.ts';
import { packageFile } from './package-files.ts';
import { outputOf } from './run.ts';
import { LOOPBACK } from './startup.ts';

/** Applies `manifests/install.yaml` as users do, with any further files, and waits until all CRDs are served. */
export async function installKubehold(plane: ControlPlane, files: readonly string[] = []): Promise<void> {
  const sources = [packageFile('manifests/install.yaml'), ...files].flatMap((file) => ['-f', file]);
  await outputOf(plane.kubectl(['apply', '--server-side', ...sources]));
  await outputOf(plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all', '--timeout=60s']));
}

/** A kubeconfig with exactly the rights of the shipped Deployment. `server` puts a proxy in between. */
export async function kubeholdKubeconfig(plane: ControlPlane, server?: string): Promise<string> {
  const token = await plane.serviceAccountToken('kubehold-system', 'kubehold');
  return plane.writeKubeconfig(`kubehold-${randomUUID()}.kubeconfig`, token, server);
}

/** There is no kubelet to run the shipped Pods, so `serve` runs beside the API server and registers its own address. */
export function besideCluster(kubeconfig: string, port: number, url = `https://${LOOPBACK}:${port}`): string[] {
  return ['--kubeconfig', kubeconfig, '--url', url, '--shutdown-delay', '0s'];
}
