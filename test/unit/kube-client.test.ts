import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { Discovery } from '../../src/kube/discovery.ts';
import { SECRETS } from '../../src/kube/resources.ts';
import { failure, fakeApiServer } from '../support/fake-api-server.ts';
import { soon, testLifetime } from '../support/in-process.ts';

const address = { namespace: 'shop', name: 'a' };
const object = { metadata: address };
const GET = { method: 'GET', path: '/' };

describe('connections', () => {
  test('one for reads and one for writes are kept alive across requests, failed ones included', async () => {
    const { client, sockets } = await fakeApiServer(({ method }) => (method === 'GET' ? [200, object] : [404, 'gone']));
    for (let round = 0; round < 10; round++) {
      await client.get(SECRETS, address);
      expect(await client.delete(SECRETS, address)).toBe(false);
    }
    expect(sockets).toHaveLength(2);
  });

  test('a read that meets a closed connection is sent again, a write is not', async () => {
    const { client, requests } = await fakeApiServer((_request, response) =>
      requests.length % 2 === 0 ? response.socket.destroy() : [200, object],
    );
    await client.get(SECRETS, address);
    expect(await client.get(SECRETS, address)).toMatchObject(object);
    await expect(client.delete(SECRETS, address)).rejects.toMatchObject({ code: 0, reason: 'Unreachable' });
    expect(requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'DELETE']);
  });

  test('an abort fails the request in flight and sends no more', async () => {
    const { client, requests } = await fakeApiServer(() => undefined);
    const lifetime = testLifetime();
    const fenced = client.until(lifetime.signal);
    const inFlight = fenced.delete(SECRETS, address);
    await soon(() => expect(requests).toHaveLength(1));
    lifetime.abort();
    await expect(inFlight).rejects.toThrow(/abort/);
    await expect(fenced.delete(SECRETS, address)).rejects.toThrow(/abort/);
    expect(requests).toHaveLength(1);
  });

  test('a client made from a fenced one is still fenced', async () => {
    const { client, requests } = await fakeApiServer(() => [200, object]);
    const term = testLifetime();
    const inner = client.until(term.signal).until(testLifetime().signal);
    await inner.get(SECRETS, address);
    term.abort();
    await expect(inner.delete(SECRETS, address)).rejects.toThrow(/abort/);
    expect(requests).toHaveLength(1);
  });
});

describe('answers', () => {
  test.each([
    ['never begins', () => undefined, /no answer within/],
    ['stops half-way', (_request, response) => void response.write('{"kind":'), /no answer within/],
    ['is cut off', (_request, response) => void response.write('{', () => response.destroy()), /cannot reach/],
  ])('one that %s is a failure without a code', async (_name, answer, message) => {
    const { client } = await fakeApiServer(answer);
    const failed = client.request({ ...GET, timeoutMs: 200 });
    await expect(failed).rejects.toMatchObject({ code: 0, message: expect.stringMatching(message) });
  });

  test('text that is not JSON is not quoted', async () => {
    const { client } = await fakeApiServer(() => [200, '{"password": hunter2']);
    await expect(client.request(GET)).rejects.toMatchObject({
      reason: 'NotJson',
      message: expect.not.stringContaining('hunter2'),
    });
  });

  test("a webhook's path is taken out of an error", async () => {
    const message = 'failed calling webhook: Post "https://hook.svc:443/validate/abc123?timeout=10s": EOF';
    const { client } = await fakeApiServer(() => [500, failure(500, message)]);
    await expect(client.request(GET)).rejects.toThrow('Post "https://hook.svc:443/...": EOF');
  });

  test.each([
    ['is waited out', '0', 3, 4],
    ['is given up after ten retries', '0', 99, 11],
    ['is not waited for past the deadline', '60', 99, 1],
    ['without Retry-After is not retried', undefined, 99, 1],
  ])('a 429 %s', async (_name, retryAfter, refusals, expectedRequests) => {
    const headers = retryAfter && { 'retry-after': retryAfter };
    const { client, requests } = await fakeApiServer(() =>
      requests.length <= refusals ? [429, failure(429), headers] : [200, { code: 200 }],
    );
    const outcome = await client.request(GET).catch((error) => ({ body: error }));
    expect(outcome.body.code).toBe(refusals < expectedRequests ? 200 : 429);
    expect(requests).toHaveLength(expectedRequests);
  });
});

describe('reads', () => {
  const page = (name, next) => [200, { items: name ? [{ metadata: { name } }] : null, metadata: { continue: next } }];

  test('a list follows its pages, an empty one too, and never asks for a cached answer', async () => {
    const pages = { first: page('a', 'x/1=='), 'x/1==': page(undefined, 'y'), y: page('b', '') };
    const { client, requests } = await fakeApiServer(({ query }) => pages[query.continue ?? 'first']);
    const listed = await client.list(SECRETS, { namespace: 'shop', labelSelector: 'a in (b)', pageSize: 1 });
    expect(listed).toEqual(['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name } })));
    expect(requests.map(({ query }) => query)).toEqual(
      [undefined, 'x/1==', 'y'].map((next) => ({ labelSelector: 'a in (b)', limit: '1', continue: next })),
    );
  });

  test('a list that expires half-way fails, and does not return its first half', async () => {
    const { client } = await fakeApiServer(({ query }) => (query.continue ? [410, failure(410)] : page('a', 'x')));
    await expect(client.list(SECRETS)).rejects.toMatchObject({ code: 410 });
  });

  test.each(['', '.', '..', 'a/b', '%2e'])('the name %j addresses nothing', async (name) => {
    const { client, requests } = await fakeApiServer(() => [200, object]);
    expect(await client.get(SECRETS, { namespace: 'shop', name })).toBeUndefined();
    await expect(client.delete(SECRETS, { namespace: 'shop', name })).rejects.toThrow('cannot be the name');
    expect(requests).toEqual([]);
  });

  test('a watch puts together lines and characters that arrive in pieces', async () => {
    const events = ['é', '😀'].map((name) => ({ type: 'ADDED', object: { metadata: { name } } }));
    const { client } = await fakeApiServer(async (_request, response) => {
      for (const byte of Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(''))) {
        response.write(Buffer.of(byte));
        await tick();
      }
      response.end();
    });
    const seen = [];
    await client.watch(
      SECRETS,
      { resourceVersion: '1', seconds: 20 },
      { onOpen() {}, onEvent: (each) => seen.push(each) },
    );
    expect(seen).toMatchObject(events);
  });
});

test.each([
  { bytes: 10, limits: [2, 500, 500] },
  { bytes: 30_000, limits: [2, 4, 4] },
  { bytes: 1_000_000, limits: [2, 1, 1] },
])('pages of $bytes-byte objects are sized by weight', async ({ bytes, limits }) => {
  const { client, requests } = await fakeApiServer(({ query }) => {
    const items = Array.from({ length: Number(query.limit) }, () => ({ ...object, data: 'x'.repeat(bytes) }));
    return [200, { items, metadata: { continue: requests.length < limits.length ? 'more' : undefined } }];
  });
  const listed = await client.list(SECRETS, { pageSize: 2, pageBytes: 100_000 });
  expect(requests.map(({ query }) => Number(query.limit))).toEqual(limits);
  expect(listed).toHaveLength(limits.reduce((sum, limit) => sum + limit));
});

test('a read of all groups does not undo an invalidation that came during it', async () => {
  let kind = 'Old';
  const discovery = new Discovery(async (path) => {
    if (path === '/apis') return { groups: [] };
    const resources = [{ name: 'things', kind }];
    await tick();
    kind = 'New';
    discovery.invalidate();
    return { resources };
  });
  await discovery.all();
  expect(await discovery.group('')).toMatchObject([{ kind: 'New' }]);
});
