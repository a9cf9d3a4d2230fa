import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pino } from 'pino';
import { afterEach, describe, expect, it } from 'vitest';
import { Admission } from '../../src/admission/admission.ts';
import { MAX_SHARED_BYTES } from '../../src/admission/review-body.ts';
import { MAX_WAITING_REVIEWS, startWebhookServer } from '../../src/admission/webhook-server.ts';
import { issueAuthority, issueLeaf } from '../../src/installation/certificates/issue.ts';
import { Metrics } from '../../src/reporting/metrics.ts';
import { connect, post, reviewOf } from '../support/reviews.ts';
import { until } from '../support/until.ts';
import { widget } from '../support/widgets.ts';

const PATH = '/validate/token/revision/stamp/enforce';
const deletion = (spec = {}) => JSON.stringify(reviewOf('DELETE', widget('shop', 'w', { uid: 'u' }, spec)));
const onTheWire = (body) =>
  `POST ${PATH} HTTP/1.1\r\nhost: kubehold\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
let stalled;

/** A server whose reviews all wait until `resume` is called, and then cannot be decided. */
async function stalledServer() {
  const leaf = await issueLeaf(await issueAuthority(Date.now(), 600_000), ['127.0.0.1'], Date.now(), 600_000);
  const state = { arrived: 0, failedCalls: [] };
  const resumed = new Promise((resolve) => (state.resume = resolve));
  const backend = async () => {
    state.arrived++;
    await resumed;
    throw new Error('resumed');
  };
  const metrics = new Metrics();
  const server = await startWebhookServer({
    host: '127.0.0.1',
    port: 0,
    certificates: { current: () => leaf, onChange: () => undefined },
    admission: new Admission(backend, { audit: pino({ level: 'silent' }), metrics }),
    metrics,
    onFailedCall: (token) => state.failedCalls.push(token),
  });
  return (stalled = Object.assign(state, server));
}

afterEach(() => {
  stalled.resume();
  return stalled.close();
});

describe('past a limit', () => {
  it('says at once that it cannot decide, while too many reviews wait', async () => {
    const server = await stalledServer();
    const socket = await connect(server);
    socket.resume().write(onTheWire(deletion()).repeat(MAX_WAITING_REVIEWS));
    await until(() => server.arrived === MAX_WAITING_REVIEWS);
    expect((await post(server, PATH, deletion())).response).toMatchObject({
      allowed: false,
      status: { code: 503, message: expect.stringContaining('2048 reviews are waiting already') },
    });
    expect((await post(server, PATH.replace('enforce', 'report'), deletion())).response).toMatchObject({
      allowed: true,
    });
    server.resume();
    expect((await post(server, PATH, deletion())).response.status.message).toContain('resumed');
  });

  it('counts a large review by what it takes when parsed, until it is answered, even if its caller has left', async () => {
    const server = await stalledServer();
    const heavy = deletion({ many: Array.from({ length: MAX_SHARED_BYTES / 128 }, () => ({})) });
    const socket = await connect(server);
    socket.write(onTheWire(heavy));
    await until(() => server.arrived === 1);
    socket.destroy();
    await until(() => server.failedCalls.length > 0);
    expect(server.failedCalls).toEqual(['token']);
    expect(await post(server, PATH, heavy)).toMatchObject({ code: 429, headers: { 'retry-after': '1' } });

    const everyday = post(server, PATH, deletion());
    await until(() => server.arrived === 2);
    server.resume();
    expect(await everyday).toMatchObject({ code: 200 });
    expect(await post(server, PATH, heavy)).toMatchObject({ code: 200 });
  });
});

describe('a connection', () => {
  it('is kept for longer than the 90 s of the API server, until the drain begins', async () => {
    const server = await stalledServer();
    server.resume();
    expect((await post(server, PATH, deletion())).headers).toMatchObject({ 'keep-alive': 'timeout=120' });
    server.drain();
    expect((await post(server, PATH, deletion())).headers).toMatchObject({ connection: 'close' });
    expect(server.failedCalls).toEqual([]);
  });

  it('holds up the close only while its review is in progress', async () => {
    const server = await stalledServer();
    const [unused, busy] = await Promise.all([connect(server), connect(server)]);
    busy.write(onTheWire(deletion()));
    await until(() => server.arrived === 1);
    const ends = Promise.all([text(busy), once(unused.resume(), 'close'), server.close()]);
    await expect(connect(server)).rejects.toThrow('ECONNREFUSED');
    server.resume();
    expect((await ends)[0]).toMatch(/^HTTP\/1.1 200[^]*resumed/);
  });
});
