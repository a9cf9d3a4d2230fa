import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { queuedRecord } from '../../src/api/record.ts';
import { parseStored, pendingName, unpack } from '../../src/archive/format.ts';
import { mutatingHooks } from '../../src/controllers/registration/mutating-hooks.ts';
import { validatingHooks } from '../../src/controllers/registration/validating-hooks.ts';
import { needFor } from '../../src/controllers/restore/need.ts';
import { decide } from '../../src/decisions/decide.ts';
import { genuinePending } from '../../src/decisions/pending-restore.ts';
import { isSignedWith } from '../../src/decisions/record.ts';
import { managersDigest, whyWantedAgain } from '../../src/decisions/wanted-again.ts';
import { asStored } from '../../src/manifests/stored.ts';
import { compileRule } from '../../src/policy/compile.ts';
import { needsOf } from '../../src/policy/needs.ts';
import { FileView } from '../../src/views/file-view.ts';
import { secretPolicy, using } from '../support/deploys.ts';
import { objectsOfPreset } from '../support/preset-policies.ts';
import { core } from '../support/workloads.ts';

const KEY = Buffer.alloc(32);
const NOW = Date.parse('2026-12-25T10:00:00Z');

const stored = (object) =>
  asStored({ object: { ...object, metadata: { uid: object.metadata.name, ...object.metadata } } });
const TARGET = stored(core('Secret', 'shop', 'db', { labels: { guard: 'true' } }));

function clusterOf(spec, ...objects) {
  const view = new FileView([
    stored(secretPolicy('guard', spec)),
    stored(core('Namespace', undefined, 'shop')),
    ...objects.map(stored),
  ]);
  return {
    rules: view.rules,
    view,
    now: NOW,
    ownNamespace: 'kubehold-system',
    excludedNamespaces: new Set(),
    signingKey: KEY,
  };
}

describe('the stored format', () => {
  const text = readFileSync(new URL('../fixtures/stored/restore-v1.yaml', import.meta.url), 'utf8');
  const [secret, back, managed] = parseAllDocuments(text).map((document) => document.toJS());
  const { name, index } = parseStored(secret);

  it('opens a pending copy under its own key, and with nothing changed', async () => {
    const [copy] = await unpack(index, [secret]);
    expect(name).toBe(pendingName(index.entries[0]));
    expect(genuinePending(index, copy, KEY)).toMatchObject({ user: 'alice', count: 0 });
    expect(genuinePending(index, copy, Buffer.alloc(32, 1))).toBeUndefined();
    expect(genuinePending(index, { ...copy, data: {} }, KEY)).toBeUndefined();
    for (const change of [{ due: index.at }, { data: { ...index.pending.data, user: 'bob' } }, { data: null }])
      expect(genuinePending({ ...index, pending: { ...index.pending, ...change } }, copy, KEY)).toBeUndefined();
  });

  it('signs that every holder was leaving', () => {
    const { leaving, ...rest } = queuedRecord(back);
    expect([isSignedWith({ ...rest, leaving }, KEY), isSignedWith(rest, KEY)]).toEqual([true, false]);
  });

  it('signs who managed the content', () => {
    const record = queuedRecord(managed);
    expect(isSignedWith(record, KEY)).toBe(true);
    expect(record.managers).toBe(managersDigest(managed.metadata.managedFields));
  });
});

it('has no webhook that fails closed on inert data under the preset recommended', () => {
  const inert = { Secret: 'secrets', ConfigMap: 'configmaps', ServiceAccount: 'serviceaccounts' };
  const registered = objectsOfPreset('recommended').flatMap((policy) =>
    (policy.spec ? (policy.spec.targets ?? [policy.spec.target]) : [])
      .filter(({ kind }) => kind in inert)
      .map(({ apiVersion, kind }) => ({
        rule: compileRule(stored(policy)),
        enforced: { apiVersion, kind, plural: inert[kind], namespaced: true },
      })),
  );
  const hooks = [validatingHooks, mutatingHooks]
    .flatMap((hooksOf) => hooksOf(registered, new Set()))
    .filter(({ rules }) => rules.some(({ resources }) => Object.values(inert).includes(resources[0])));
  expect(hooks.map(({ name, failurePolicy }) => `${name} ${failurePolicy}`)).toEqual(
    ['archive', 'holds', 'queued'].map((name) => `${name}.kubehold.io Ignore`),
  );
});

describe('whether a deleted object is needed', () => {
  const path = 'spec.volumes[*].secret.secretName';
  const referencedBy = [
    { apiVersion: 'v1', kind: 'Pod', paths: [path] },
    { apiVersion: 'apps/v1', kind: 'DaemonSet', paths: [`spec.template.${path}`] },
    {
      apiVersion: 'apps/v1',
      kind: 'StatefulSet',
      paths: [`spec.template.${path}`],
      selector: { matchLabels: { a: 'b' } },
    },
    { apiVersion: 'batch/v1', kind: 'Job', paths: [`spec.template.${path}`] },
    { apiVersion: 'batch/v1', kind: 'CronJob', paths: [`spec.jobTemplate.spec.template.${path}`] },
  ];
  const of = (apiVersion, kind, name, metadata, fields) => ({
    ...core(kind, 'shop', name, metadata, fields),
    apiVersion,
  });
  const reference = ({ apiVersion, kind, metadata: { name } }) => ({ apiVersion, kind, name, uid: name });
  const under = (owner, ...others) => ({
    ownerReferences: [{ ...reference(owner), controller: true }, ...others.map(reference)],
  });
  const template = (secret) => ({ template: { spec: using(secret) } });
  const podOf = (hash, ...owners) =>
    of(
      'v1',
      'Pod',
      'pod',
      { ...under(...owners), labels: { 'controller-revision-hash': hash } },
      { spec: using('db') },
    );
  const revisionOf = (owner, secret) =>
    of('apps/v1', 'ControllerRevision', 'app-1', under(owner), { data: { spec: template(secret) } });
  const daemons = of('apps/v1', 'DaemonSet', 'app', {}, { spec: template('other') });
  const unselected = of('apps/v1', 'StatefulSet', 'app', {}, { spec: template('db') });
  const cron = (generation) =>
    of('batch/v1', 'CronJob', 'cron', { generation }, { spec: { jobTemplate: { spec: template('other') } } });
  const job = of('batch/v1', 'Job', 'job', under(cron(1)), { spec: template('db') });
  const keeper = core('ConfigMap', 'shop', 'keeper');
  const restore = { rules: ['guard'], namespaceUid: 'shop' };
  const need = async (objects, changes) =>
    (await needFor(clusterOf({ enforcement: 'Restore', referencedBy }, ...objects), TARGET, { ...restore, ...changes }))
      .is;

  it.each([
    ["a DaemonSet's old Pod", [daemons, revisionOf(daemons, 'db'), podOf('1', daemons)], 'for a rollout'],
    [
      'one whose revision lacks the reference',
      [daemons, revisionOf(daemons, 'other'), podOf('1', daemons)],
      'for good',
    ],
    ['one whose revision is missing', [daemons, podOf('1', daemons)], 'for good'],
    [
      'one whose owner the policy does not select',
      [unselected, revisionOf(unselected, 'db'), podOf('app-1', unselected)],
      'for good',
    ],
    [
      'one whose owner has been made anew',
      [{ ...daemons, metadata: { ...daemons.metadata, uid: 'new' } }, podOf('1', daemons)],
      'none',
    ],
    ['one that has a second owner', [keeper, podOf('1', daemons, keeper)], 'for good'],
    ['the Job of an edited CronJob', [cron(2), job, podOf('', job)], 'for a rollout'],
    ['the Job of one that was never edited', [cron(1), job, podOf('', job)], 'for good'],
  ])('for %s', async (_, objects, expected) => {
    expect(await need(objects)).toBe(expected);
  });

  it('is not, in a later namespace of that name or under another policy', async () => {
    const objects = [daemons, podOf('1', daemons)];
    expect(await need(objects, { namespaceUid: 'earlier' })).toBe('namespace gone');
    expect(await need(objects, { rules: ['another'] })).toBe('none');
  });
});

describe('enforcement: Restore', () => {
  const compiled = (spec) => compileRule(stored(secretPolicy('guard', { enforcement: 'Restore', ...spec })));
  const user = core('Pod', 'shop', 'user', {}, { spec: using('db') });
  const decision = (metadata, more) =>
    decide(clusterOf({ enforcement: 'Restore' }, user), {
      object: { ...TARGET, metadata: { ...TARGET.metadata, ...metadata } },
      whole: true,
      requester: { username: 'alice' },
      operation: 'DELETE',
      options: {},
      ...more,
    });

  it.each([
    ['1', 60, 10_000],
    ['2', 60, 20_000],
    ['4', 60, 80_000],
    ['999999999', 60, 300_000],
    ['4', 3_601, 10_000],
    ['-1e9', 60, 10_000],
  ])('after %s restores, the last %i s ago, waits %i ms', async (count, age, afterMs) => {
    const creationTimestamp = new Date(NOW - age * 1000).toISOString();
    const { restoring } = await decision({ creationTimestamp, annotations: { 'kubehold.io/restore-count': count } });
    expect(restoring.afterMs).toBe(afterMs);
  });

  it("holds back Kubehold's own deletion", async () => {
    expect((await decision({}, { byKubehold: true })).outcome).toBe('refuse');
  });

  it('needs the rights to bring the target back and to queue it', () => {
    expect(needsOf(compiled({}))[0].verbs).toEqual(['get', 'list', 'watch', 'create', 'patch', 'delete']);
  });

  it.each([
    [{ restoreAfter: '25h' }, 'spec.restoreAfter: must be at most 24h'],
    [
      { target: { apiVersion: 'v1', kind: 'PersistentVolumeClaim' } },
      'would bring back an empty PersistentVolumeClaim',
    ],
    [{ exempt: [{ kind: 'ServiceAccount', name: 'operator' }] }, 'spec.exempt[0].namespace'],
  ])('refuses %j', (spec, message) => {
    expect(compiled(spec).error.message).toContain(message);
  });
});

describe('an update that names no field manager', () => {
  const entry = (manager, field, time) => ({ manager, time, fieldsV1: { [`f:${field}`]: {} } });
  const object = (annotations, ...managedFields) => ({
    ...TARGET,
    data: {},
    metadata: { ...TARGET.metadata, annotations, managedFields },
  });
  const before = object({}, entry('tool', 'data', '1'));

  it('is judged by the entry that it changes', () => {
    expect(whyWantedAgain(before, object({ a: 'b' }, entry('tool', 'data', '2')))).toContain('updated by tool');
    expect(
      whyWantedAgain(before, object({ a: 'b' }, entry('tool', 'data', '1'), entry('other', 'metadata', '2'))),
    ).toBeUndefined();
  });

  it('is not taken for the work of a manager that loses a field to it', () => {
    const owning = { ...entry('tool', 'data', '1'), fieldsV1: { 'f:data': {}, 'f:metadata': { 'f:annotations': {} } } };
    expect(whyWantedAgain(object({ a: 'b' }, owning), before)).toBeUndefined();
  });

  it('means nothing if it changes only the status', () => {
    expect(whyWantedAgain(before, { ...before, status: { phase: 'Ready' } })).toBeUndefined();
  });
});
