import { EventEmitter, once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import type { SecureContextOptions } from 'node:tls';
import Fastify, { type FastifyReply, type FastifyRequest } from 'fastify';
import type { CertificateSource } from '../installation/certificates/source.ts';
import { parseHookPath, type Route } from '../installation/hook-path.ts';
import { pause } from '../kube/time.ts';
import type { Metrics } from '../reporting/metrics.ts';
import type { Admission } from './admission.ts';
import type { Call } from './backend.ts';
import { BadReview, reviewParser } from './review.ts';
import { readBody, ReviewBudget } from './review-body.ts';
import { encodeVerdict, type Verdict } from './verdict.ts';

/** An API server has at most 600 requests in flight by default, and a cluster about three API servers. */
export const MAX_WAITING_REVIEWS = 2_048;

/** Above the 90 s for which Go keeps an idle connection. Closing first made 14 of 300 requests fail. */
const KEEP_ALIVE_MS = 120_000;

/** The longest `timeoutSeconds` that a webhook can have, and the one that applies if the URL names none. */
const LONGEST_TIMEOUT_MS = 30_000;
const DEFAULT_TIMEOUT_MS = 10_000;

/** The share of the timeout that reads may take. The rest gets "could not decide" back before the caller gives up. */
const READING_SHARE = 0.8;

export interface WebhookOptions {
  readonly host: string;
  readonly port: number;
  readonly certificates: CertificateSource;
  /** PEM. If given, only clients with a certificate from it may connect. */
  readonly clientCa: string | undefined;
  readonly admission: Admission;
  readonly metrics: Metrics;
  /** Called with the path's token when a caller is left without an answer. */
  readonly onFailedCall?: (token: string) => void;
}

export interface WebhookServer {
  readonly port: number;
  /** From now on each answer ends its connection, so that callers move to other replicas without a failed request. */
  drain(): void;
  /** Finishes the reviews in progress, and waits for no connection that has none. */
  close(): Promise<void>;
}

export async function startWebhookServer(options: WebhookOptions): Promise<WebhookServer> {
  const { certificates, clientCa, admission, metrics, onFailedCall } = options;
  const tls = (): SecureContextOptions => {
    const { cert, key } = certificates.current();
    return { cert, key, ca: clientCa, minVersion: 'TLSv1.2' };
  };
  const app = Fastify({
    https: { ...tls(), requestCert: clientCa !== undefined, rejectUnauthorized: true },
    // No request logger: the path is a secret.
    logger: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: LONGEST_TIMEOUT_MS,
    return503OnClosing: false,
  });
  app.server.maxConnections = 2 * MAX_WAITING_REVIEWS;
  certificates.onChange(() => app.server.setSecureContext(tls()));

  const parse = reviewParser();
  const budget = new ReviewBudget();
  const endOfTurn = turnBatcher();
  const progress = new EventEmitter();
  let unanswered = 0;
  let waiting = 0;
  let isDraining = false;
  metrics.observe({ waitingReviews: () => waiting });

  const decide = async (route: Route, call: Call): Promise<Verdict> => {
    const isOverloaded = waiting >= MAX_WAITING_REVIEWS;
    metrics.review(route, isOverloaded ? 'overloaded' : 'answered');
    if (isOverloaded) return admission.giveUp(route, call, `${MAX_WAITING_REVIEWS} reviews are waiting already`);
    waiting++;
    try {
      return await admission.review(route, call);
    } finally {
      waiting--;
    }
  };

  const answer = async (route: Route, request: FastifyRequest, reply: FastifyReply): Promise<string> => {
    const deadline = performance.now() + timeoutIn(request.url) * READING_SHARE;
    const path = parseHookPath(request.url);
    unanswered++;
    reply.raw.on('close', () => {
      if (path && (!reply.raw.writableFinished || reply.statusCode !== 200)) onFailedCall?.(path.token);
      if (--unanswered === 0) progress.emit('idle');
    });
    const weigh = budget.share();
    try {
      const review = parse(await readBody(request.raw, weigh).then(endOfTurn), weigh);
      const verdict = await decide(route, { request: review, path, began: performance.now(), deadline });
      reply.type('application/json');
      return encodeVerdict(review.uid, verdict);
    } finally {
      // Only now, even if the caller left long ago: the review has been in memory all along.
      weigh(0);
      if (isDraining) reply.raw.setHeader('connection', 'close');
    }
  };

  // The handler reads the body itself, within a budget that Fastify's own parser does not have.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
  for (const route of ['validate', 'mutate'] as const) {
    const errorHandler = (error: Error, _: FastifyRequest, reply: FastifyReply): void => {
      const code = error instanceof BadReview ? error.statusCode : 400;
      metrics.review(route, code === 413 ? 'too_large' : code === 429 ? 'overloaded' : 'malformed');
      void reply
        .code(code)
        .headers(code === 429 ? { 'retry-after': '1' } : {})
        .send({ message: error.message });
    };
    for (const url of [`/${route}`, `/${route}/*`])
      app.post(url, { errorHandler }, (request, reply) => answer(route, request, reply));
  }
  app.setNotFoundHandler(
    (_, reply) => void reply.code(404).send({ message: 'the routes are POST /validate and POST /mutate' }),
  );

  await app.listen({ host: options.host, port: options.port });
  return {
    port: (app.server.address() as AddressInfo).port,
    drain: () => (isDraining = true),
    close: async () => {
      isDraining = true;
      // Not awaited: it waits for ever on a connection that has never carried a request, and Go dials spare ones.
      app.server.close();
      const timeout = new AbortController();
      if (unanswered > 0) await Promise.race([once(progress, 'idle'), pause(DEFAULT_TIMEOUT_MS, timeout.signal)]);
      timeout.abort();
      app.server.closeAllConnections();
    },
  };
}

/**
 * Lets what arrives in one turn of the event loop go on together at its end. Reviews then pass each stage side by
 * side, while its code is in the processor's cache, and share their reads and their write to the log.
 * docs/performance.md has the gain.
 */
function turnBatcher(): <T>(value: T) => Promise<T> {
  let turn: Promise<unknown> | undefined;
  return (value) => (turn ??= setImmediate().then(() => (turn = undefined))).then(() => value);
}

/** The API server appends its own timeout, as `?timeout=10s`. */
function timeoutIn(url: string): number {
  const seconds = Number(/[?&]timeout=(\d+)s/.exec(url)?.[1]);
  return seconds > 0 ? Math.min(seconds * 1000, LONGEST_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
}
