import { once } from 'node:events';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import { beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  auditLines,
  deletionPolicy,
  GADGET,
  gadget,
  inNamespace,
  READ,
  ref,
  rights,
  usage,
  WIDGET,
  WIDGET_CRDS,
  widget,
  widgetPolicy,
} from '../support/widgets.ts';
import { core, LINGER, namespaceNamed, POD, pod } from '../support/workloads.ts';

const OVERRIDE = 'kubehold.io/override';
const cluster = useCluster({ crds: [...WIDGET_CRDS, shelfCrd({ widget: { type: 'string' } }), crd('Relic')] });
let server;

beforeAll(async () => {
  await cluster.grant([rights(['*']), rights(['pods', 'secrets'], READ, '')]);
  server = await cluster.serve();
});

function shelfCrd(properties) {
  const shelves = crd('Shelf');
  const spec = { type: 'object', properties };
  shelves.spec.versions[0].schema.openAPIV3Schema = { type: 'object', properties: { spec } };
  return shelves;
}

const enforce = async (rule) => cluster.ready(await cluster.create(rule));

async function heldWidget(terms = {}, metadata = {}) {
  const namespace = await cluster.namespace();
  const policy = await enforce(widgetPolicy(namespace, terms));
  const user = await cluster.create(gadget(namespace, 'user', ['w']));
  return { namespace, policy, user, held: await cluster.create(widget(namespace, 'w', metadata)) };
}

const decisionOn = (object, outcome) =>
  until(() => auditLines(server, 'decision', object).find((line) => line.outcome === outcome));

const eventIn = (namespace, reason) =>
  until(async () =>
    (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace })).find((event) => event.reason === reason),
  );

/** Audit annotations go only to the API server's audit log, so this asks the server as the API server would. */
async function reviewOfDeleting(oldObject) {
  const kind = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
  const { webhooks } = await cluster.get({ ...kind, metadata: { name: 'kubehold' } });
  const { url, caBundle } = webhooks[0].clientConfig;
  const resource = { group: 'example.com', version: 'v1', resource: 'widgets' };
  const request = { uid: 'review', operation: 'DELETE', resource, userInfo: { username: 'admin' }, oldObject };
  const options = {
    method: 'POST',
    ca: Buffer.from(caBundle, 'base64'),
    headers: { 'content-type': 'application/json' },
  };
  const sent = https.request(new URL('/validate', url), options);
  sent.end(JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request }));
  return (await json((await once(sent, 'response'))[0])).response;
}

describe.concurrent('a policy that only reports', () => {
  it.each([
    ['Warn', /^Warning: With enforcement: Deny, this would be refused.*Gadget .*\/user/],
    ['Audit', /^$/],
  ])('lets the deletion through under %s, reports it and queues nothing', async (enforcement, printed) => {
    const { namespace, held } = await heldWidget({ enforcement, replay: {} }, { finalizers: [LINGER] });
    expect((await reviewOfDeleting(held)).auditAnnotations).toEqual({
      'would-refuse': expect.stringContaining(`Gadget ${namespace}/user`),
      rules: `DeletionPolicy ${namespace}`,
    });
    const answer = await cluster.kubectl(['delete', 'widget', 'w', '-n', namespace, '--wait=false']);
    expect(answer).toMatchObject({ code: 0, stderr: expect.stringMatching(printed) });
    const { metadata } = await cluster.get(held);
    expect(metadata).toMatchObject({ deletionTimestamp: expect.any(String) });
    expect([metadata.labels, metadata.annotations]).toEqual([undefined, undefined]);
    expect((await eventIn(namespace, 'DeletionWouldBeRefused')).message).toContain(`Gadget ${namespace}/user`);
    await until(() => auditLines(server, 'decision', held).some((line) => line.authentic && line.outcome === 'warned'));
  });

  it('warns, and does not refuse, when it cannot be evaluated', async () => {
    const referencedBy = [{ ...GADGET, expression: 'object.spec.missing' }];
    const { held } = await heldWidget({ enforcement: 'Warn', referencedBy });
    expect(await cluster.delete(held)).toMatchObject({
      code: 200,
      warnings: [expect.stringContaining('could not decide')],
    });
  });

  it('warns of a lock inside a namespace, and lets the namespace go', async () => {
    const { namespace } = await heldWidget({ enforcement: 'Warn', referencedBy: undefined, locked: true });
    expect(await cluster.delete(namespaceNamed(namespace))).toMatchObject({
      code: 200,
      warnings: [expect.stringContaining(`Widget ${namespace}/w, held by a lock`)],
    });
  });

  it('does not weaken a policy that denies', async () => {
    const { namespace, policy, held } = await heldWidget({ enforcement: 'Warn' });
    await enforce(deletionPolicy(`deny-${namespace}`, { ...policy.spec, enforcement: 'Deny' }));
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
  });
});

describe.concurrent('an override', () => {
  const annotate = (object, { ageMs = 0, ...fields } = {}) => {
    const at = new Date(Date.now() - ageMs).toISOString();
    const value = JSON.stringify({ uid: object.metadata.uid, at, reason: 'a wrong restore', ...fields });
    return cluster.patch(object, { metadata: { annotations: { [OVERRIDE]: value } } });
  };

  /** Gives the user one right, and waits until it counts. */
  async function allow(user, verb, { metadata: { name, namespace }, ...kind }) {
    const { plural } = await cluster.resource(kind);
    const group = kind.apiVersion.split('/')[0];
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: `${user}-${verb}-${name}` };
    const rules = [{ ...rights([plural], [verb], group), resourceNames: [name] }];
    await cluster.create({ apiVersion, kind: 'ClusterRole', metadata, rules });
    await cluster.create({
      apiVersion,
      kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
      metadata: { ...metadata, namespace },
      roleRef: { kind: 'ClusterRole', name: metadata.name },
      subjects: [{ kind: 'User', name: user }],
    });
    const spec = { user, resourceAttributes: { verb, group, resource: plural, name, namespace } };
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', metadata: {}, spec };
    await until(async () => (await cluster.create(review)).status.allowed);
  }

  it('takes the verb on every policy and Usage that holds the object, and is logged with its reason', async () => {
    const { namespace, policy, held } = await heldWidget();
    const pin = await enforce(usage(namespace, 'pin', { of: ref(held), reason: 'pinned' }));
    const as = 'dana';
    await allow(as, 'delete', held);
    await annotate(held);
    for (const [rule, title] of [
      [policy, `DeletionPolicy ${namespace}`],
      [pin, `Usage ${namespace}/pin`],
    ]) {
      expect(await cluster.delete(held, { as })).toMatchObject({
        code: 409,
        message: expect.stringContaining(`dana lacks the verb "override" on ${title}`),
      });
      await allow(as, 'override', rule);
    }
    expect(await cluster.delete(held, { as })).toMatchObject({
      code: 200,
      warnings: [expect.stringContaining('Overridden')],
    });
    expect(await cluster.get(held)).toBeUndefined();
    expect(await decisionOn(held, 'overridden')).toMatchObject({ user: as, reason: 'a wrong restore' });
    expect((await eventIn(namespace, 'HoldOverridden')).message).toContain('by dana (a wrong restore)');
  });

  it.each([
    ['more than five minutes old', { ageMs: 301_000 }],
    ['dated in the future', { ageMs: -600_000 }],
    ['JSON with uid, at and reason', { reason: ' ' }],
    ['JSON with uid, at and reason', { at: 'soon' }],
  ])('does nothing, and the refusal says "%s", with %j', async (why, fields) => {
    const { held } = await heldWidget();
    await annotate(held, fields);
    expect(await cluster.delete(held)).toMatchObject({ code: 409, message: expect.stringContaining(why) });
  });

  it('is good for four minutes, and for one deletion: not for the object made again from its manifest', async () => {
    const { namespace, held } = await heldWidget();
    const { annotations } = (await annotate(held, { ageMs: 240_000 })).metadata;
    expect(await cluster.delete(held)).toMatchObject({ code: 200 });
    expect(await cluster.delete(await cluster.create(widget(namespace, 'w', { annotations })))).toMatchObject({
      code: 409,
      message: expect.stringContaining('made for another object'),
    });
  });

  it('gets past a policy that cannot be evaluated', async () => {
    const { held } = await heldWidget({ referencedBy: [{ ...GADGET, expression: 'object.spec.missing' }] });
    expect(await cluster.delete(held)).toMatchObject({ code: 503 });
    expect(await cluster.delete(await annotate(held))).toMatchObject({ code: 200 });
  });

  it('on a namespace leaves a locked object inside locked, and warns of that', async () => {
    const { namespace, held } = await heldWidget({ referencedBy: undefined, locked: true });
    const { code, warnings } = await cluster.delete(await annotate(await cluster.get(namespaceNamed(namespace))));
    expect([code, warnings.at(-1)]).toEqual([200, expect.stringContaining('stays Terminating')]);
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
    expect(await cluster.delete(await annotate(held))).toMatchObject({ code: 200 });
  });

  it('on a CRD deletes its held objects', async () => {
    const kind = { ...WIDGET, kind: 'Relic' };
    await cluster.create({ ...kind, metadata: { name: 'r' } });
    await enforce(deletionPolicy('relics', { target: kind, locked: true }));
    const relics = await cluster.get(crd('Relic'));
    expect(await cluster.delete(relics)).toMatchObject({ code: 409 });
    expect(await cluster.delete(await annotate(relics))).toMatchObject({ code: 200 });
    await cluster.gone(relics);
  });

  it('is the way out of a cycle, which the refusal spells out', async () => {
    const { namespace, held, user } = await heldWidget();
    await cluster.patch(user, { metadata: { finalizers: [LINGER] } });
    await enforce(usage(namespace, 'back', { of: ref(user), by: ref(held) }));
    const { message } = await cluster.delete(held);
    const [w, g] = [`Widget ${namespace}/w`, `Gadget ${namespace}/user`];
    expect(message).toContain(`This is a cycle, which will not end by itself: ${w}, held by ${g}, held by ${w}.`);
    expect(message).toMatch(/Remove one of those references, or run: kubectl hold override .*w /);
    expect(await cluster.delete(await annotate(user))).toMatchObject({ code: 200 });
    expect(await cluster.delete(held)).toMatchObject({ code: 409, message: expect.not.stringContaining('cycle') });
  });
});

describe.concurrent('a path that the schema cannot contain', () => {
  const problemOf = async (policy) => {
    await cluster.create(policy);
    return until(async () => {
      const condition = await cluster.condition(policy);
      return condition?.reason === 'UnknownField' && condition;
    });
  };

  it('makes the policy Ready=False with the nearest field, while its other paths are enforced', async () => {
    const namespace = await cluster.namespace();
    const paths = ['spec.volumes[*].secret.secretNam', 'spec.imagePullSecrets[*].name'];
    const target = { apiVersion: 'v1', kind: 'Secret', namespaceSelector: inNamespace(namespace) };
    expect(await problemOf(deletionPolicy(namespace, { target, referencedBy: [{ ...POD, paths }] }))).toMatchObject({
      status: 'False',
      message: expect.stringMatching(
        /referencedBy\[0\].paths\[0\].*Did you mean spec.volumes\[\*\].secret.secretName\?/,
      ),
    });
    await cluster.create(pod(namespace, 'app', { imagePullSecrets: [{ name: 'registry' }] }));
    expect(await cluster.delete(await cluster.create(core('Secret', namespace, 'registry')))).toMatchObject({
      code: 409,
    });
  });

  it('is found in targetPath too', async () => {
    const referencedBy = [{ ...GADGET, paths: ['spec.anything.goes'], targetPath: 'metadata.nmae' }];
    const { message } = await problemOf(widgetPolicy(await cluster.namespace(), { referencedBy }));
    expect(message).toMatch(/^spec.referencedBy\[0\].targetPath.*Did you mean metadata.name\?/);
  });

  it("follows a CRD's schema when that changes", async () => {
    const referencedBy = [{ ...WIDGET, kind: 'Shelf', paths: ['spec.widgets'] }];
    const policy = widgetPolicy(await cluster.namespace(), { referencedBy });
    expect((await problemOf(policy)).message).toContain('Did you mean spec.widget?');
    await cluster.apply(shelfCrd({ widgets: { type: 'array', items: { type: 'string' } } }));
    await cluster.ready(policy);
  });
});

it('lets deletions through during an outage under Warn and Audit, but not under Deny', async () => {
  const guarded = await Promise.all(
    ['Warn', 'Audit', 'Deny'].map((enforcement) => heldWidget({ enforcement, failurePolicy: 'Fail' })),
  );
  await server.kill();
  const answers = await Promise.all(guarded.map(({ held }) => cluster.delete(held)));
  expect(answers.map(({ code }) => code)).toEqual([200, 200, 500]);
});
