// FinalizerPolicies over the kinds of widgets.ts. Each covers one namespace, after which it and its finalizer are named.
import { expect } from 'vitest';
import { until } from './until.ts';
import { GADGET, inNamespace, WIDGET } from './widgets.ts';

export const OTHER = 'other.example.com/keep';

/** A step about the Gadgets that name the Widget. */
export function gadgetStep(action = 'Delete', more = {}) {
  return { ...GADGET, paths: ['spec.widgets[*]'], action, ...more };
}

export function finalizerOf(namespace) {
  return `example.com/${namespace}`;
}

export function finalizerPolicy(namespace, { target, ...spec } = {}, name = namespace) {
  return {
    apiVersion: 'kubehold.io/v1alpha1',
    kind: 'FinalizerPolicy',
    metadata: { name },
    spec: {
      target: { ...WIDGET, namespaceSelector: inNamespace(namespace), ...target },
      ...(!spec.finalizerExpression && { finalizer: finalizerOf(namespace) }),
      ...spec,
    },
  };
}

/** Requests about finalizers, on this cluster. */
export function finalizerTools(cluster) {
  const finalizersOn = async (object) => (await cluster.get(object)).metadata.finalizers ?? [];
  const eventually = (check) => until(async () => (await check(), true), { what: String(check) });
  return {
    finalizersOn,
    eventually,
    /** A fresh namespace with a policy that is Ready. */
    async withPolicy(spec) {
      const namespace = await cluster.namespace();
      const policy = await cluster.ready(await cluster.create(finalizerPolicy(namespace, spec)));
      return { namespace, policy, ours: finalizerOf(namespace) };
    },
    setFinalizers: (object, finalizers) => cluster.patch(object, { metadata: { finalizers } }),
    comesToCarry: (object, names) => eventually(async () => expect(await finalizersOn(object)).toEqual(names)),
    isTerminating: async (object) => Boolean((await cluster.get(object)).metadata.deletionTimestamp),
    /** Waits until the policy's status says this of its oldest terminating object, and returns the entry. */
    reports: (policy, text) =>
      until(async () => {
        const [oldest] = (await cluster.get(policy)).status.cleanup.oldest;
        expect(oldest.message).toContain(text);
        return oldest;
      }),
    eventOn: ({ metadata }, reason) =>
      until(async () => {
        const fieldSelector = `involvedObject.uid=${metadata.uid},reason=${reason}`;
        return (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector }))[0];
      }),
  };
}
