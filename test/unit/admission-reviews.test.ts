import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { MAX_REVIEW_BYTES } from '../../src/admission/review-body.ts';
import { MAX_NESTING, MAX_VALUES } from '../../src/admission/review.ts';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { useFileServers } from '../support/file-server.ts';
import { damaged } from '../support/fuzz.ts';
import { ops, post } from '../support/reviews.ts';

const FOLDER = packageFile('test/fixtures/admission-reviews');
const captured = (name) => JSON.parse(readFileSync(join(FOLDER, `${name}.json`), 'utf8'));
const files = useFileServers();
let server;

beforeAll(async () => {
  server = await files.serve();
});

const refused = (code, pattern) => ({
  allowed: false,
  status: { code, reason: code === 409 ? 'Conflict' : 'TooManyRequests', message: expect.stringMatching(pattern) },
});
const ALLOWED = { allowed: true };
const ADDS_FINALIZER = {
  allowed: true,
  patchType: 'JSONPatch',
  patch: btoa(JSON.stringify([{ op: 'add', path: '/metadata/finalizers', value: ['example.com/keep'] }])),
};

describe('requests captured from an API server', () => {
  const cases = [
    ['create', 'mutate', ADDS_FINALIZER],
    ['create-generate-name', 'mutate', ADDS_FINALIZER],
    ['create-generate-name-validating', 'validate', ALLOWED],
    ['update', 'mutate', ADDS_FINALIZER],
    ['delete', 'validate', refused(409, /Widget demo\/w1[^]*Gadget demo\/g1[^]*DeletionPolicy widgets[^]*not queued/)],
    ['delete-dry-run', 'validate', refused(409, /Widget demo\/w1[^]*dry run/)],
    ['delete-foreground', 'validate', ALLOWED],
    ['delete-terminating', 'validate', ALLOWED],
    ['deletecollection', 'validate', refused(409, /Widget demo\/ca[^]*Gadget demo\/g1/)],
    ['delete-by-garbage-collector', 'validate', refused(409, /ConfigMap demo\/dependent[^]*It is needed/)],
    ['delete-by-namespace-controller', 'validate', refused(409, /Widget doomed\/w2[^]*Gadget demo\/g1/)],
    ['delete-namespace', 'validate', refused(409, /Namespace doomed[^]*Widget doomed\/w2/)],
    ['delete-crd', 'validate', refused(409, /gadgets\.example\.com[^]*Gadget demo\/g1/)],
    ['eviction', 'validate', refused(429, /Pod demo\/web[^]*DeletionPolicy pods/)],
  ];

  it.each(cases)('answers %s on /%s', async (name, route, verdict) => {
    const review = captured(name);
    const { code, apiVersion, kind, response } = await post(server, `/${route}?timeout=10s`, review);
    expect({ code, apiVersion, kind }).toEqual({
      code: 200,
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
    });
    expect(response).toEqual({ uid: review.request.uid, ...verdict });
  });

  it('has a case for each', () => {
    expect(cases.map(([name]) => `${name}.json`).toSorted()).toEqual(readdirSync(FOLDER).toSorted());
  });

  it('gives any damaged one a 400 or a verdict, and carries on', async () => {
    const reviews = fc
      .constantFrom(...cases)
      .chain(([name, route]) => fc.tuple(fc.constant(route), damaged(captured(name))));
    const codes = new Set();
    const check = async ([route, body]) => {
      const { code, message, response } = await post(server, `/${route}`, body);
      codes.add(code);
      if (code === 400) {
        expect(message).toMatch(/not JSON|not an admission.k8s.io\/v1 AdmissionReview|review needs/);
      } else {
        expect({ code, uid: response?.uid }).toEqual({ code: 200, uid: JSON.parse(body.toString()).request.uid });
        expect(response.allowed).toBe(response.status === undefined);
        // Files can always be read, so "could not decide" would be a crash in disguise.
        expect(response.status?.code === 503 && response.status.message).toBe(false);
      }
    };
    await fc.assert(fc.asyncProperty(reviews, check), { seed: 7, numRuns: 1_000 });
    expect(codes).toEqual(new Set([200, 400]));
    expect((await post(server, '/validate', captured('delete'))).response.status.code).toBe(409);
  });
});

/** The deletion of a held Widget, with this JSON text as one more field of it. */
const heldWith = (field) => JSON.stringify(captured('delete')).replace('"spec":{', `${field},"spec":{`);
const nested = (depth) => `"deep":${'['.repeat(depth)}${']'.repeat(depth)}`;
const changed = (request) => ({ ...captured('delete'), request: { ...captured('delete').request, ...request } });

describe('bad input', () => {
  it.each([
    ['an empty body', () => '', 400, 'not JSON'],
    ['half a review', () => JSON.stringify(captured('delete')).slice(0, 500), 400, 'not JSON'],
    ['null', () => 'null', 400, 'the body must be object'],
    ['v1beta1', () => ({ ...captured('delete'), apiVersion: 'admission.k8s.io/v1beta1' }), 400, '/apiVersion'],
    ['no UID', () => changed({ uid: undefined }), 400, "required property 'uid'"],
    ['an unknown operation', () => changed({ operation: 'BURN' }), 400, '/request/operation'],
    ['a DELETE of nothing', () => changed({ oldObject: null }), 400, 'needs request.oldObject'],
    ['a CREATE of nothing', () => changed({ operation: 'CREATE' }), 400, 'needs request.object'],
    ['too deep a review', () => heldWith(nested(MAX_NESTING)), 400, `more than ${MAX_NESTING} deep`],
    ['too many values', () => heldWith(`"many":[${'0,'.repeat(MAX_VALUES)}0]`), 413, `more than ${MAX_VALUES} values`],
    ['too many keys', () => heldWith(`"many":{${'"k":0,'.repeat(MAX_VALUES / 4)}"k":0}`), 413, 'values'],
    ['too large a review', () => Buffer.alloc(MAX_REVIEW_BYTES + 1, ' '), 413, 'larger than 32 MiB'],
  ])('refuses %s, and carries on', async (_, body, code, message) => {
    expect(await post(server, '/validate', body())).toMatchObject({ code, message: expect.stringContaining(message) });
    expect((await post(server, '/validate', captured('delete'))).response.status.code).toBe(409);
  });

  it('refuses too large a review that does not announce its length', async () => {
    const headers = { 'content-type': 'application/json', 'transfer-encoding': 'chunked' };
    expect(await post(server, '/validate', Buffer.alloc(MAX_REVIEW_BYTES + 1, ' '), { headers })).toMatchObject({
      code: 413,
    });
    expect((await ops(server, '/metrics')).text).toMatch(
      /^kubehold_reviews_total\{route="validate",outcome="too_large"\} [1-9]/m,
    );
  });

  it.each([
    ['a __proto__ key', () => heldWith('"__proto__":{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"}}')],
    ['a constructor key', () => heldWith('"constructor":{"prototype":{"allowed":true}}')],
    ['the deepest legal object', () => heldWith(nested(10_000))],
    ['brackets and quotes in a string', () => heldWith(`"text":"${'[\\"{'.repeat(MAX_NESTING)}\\\\"`)],
    ['a review of exactly the largest size', () => JSON.stringify(captured('delete')).padEnd(MAX_REVIEW_BYTES)],
  ])('judges %s', async (_, body) => {
    expect((await post(server, '/validate', body())).response).toMatchObject(refused(409, /Gadget demo\/g1/));
  });

  it('names its routes to a caller who asks for another', async () => {
    expect(await post(server, '/admit', '{}')).toMatchObject({
      code: 404,
      message: expect.stringContaining('/validate'),
    });
  });
});
