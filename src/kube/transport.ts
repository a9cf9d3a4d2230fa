import http from 'node:http';
import https from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import type { Connection } from './connection.ts';
import { KubeError, messageOf } from './errors.ts';
import { fieldsOfJson, parseJson, stringifyJson } from './json.ts';
import type { Credentials } from './login/credentials.ts';
import { isRecord } from './objects.ts';
import { pause } from './time.ts';

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** Whether it is short and calls no webhook, and so may wait for a connection. Default: if it is a GET. */
  readonly isRead?: boolean;
  /** For the whole exchange, retries included. */
  readonly timeoutMs?: number;
  /** How often a 429 is waited out. Default: as client-go. */
  readonly retries?: number;
  readonly signal?: AbortSignal | undefined;
}

export interface Response {
  readonly body: unknown;
  readonly warnings: readonly string[];
  /** Of the body, in characters. */
  readonly length: number;
}

/** Above the 10 s that the API server may itself spend waiting for a webhook. */
const DEFAULT_TIMEOUT_MS = 15_000;

/** As client-go. */
const MAX_RETRIES = 10;

/** Sends one request and parses its JSON answer. Waits out 429s within the deadline; throws `KubeError`. */
export async function send(connection: Connection, request: Request): Promise<Response> {
  const deadline = performance.now() + (request.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  for (let attempt = 0; ; attempt++) {
    const response = await open(connection, request, Math.max(deadline - performance.now(), 0));
    const text = await readText(connection, response);
    const code = response.statusCode ?? 0;
    if (code < 300) {
      const warnings = response.headersDistinct['warning'] ?? [];
      return { body: parseAnswer(connection, text), warnings, length: text.length };
    }

    const waitMs = Number(response.headers['retry-after']) * 1000;
    const mayRetry =
      code === 429 && attempt < (request.retries ?? MAX_RETRIES) && performance.now() + waitMs < deadline;
    if (!mayRetry) throw statusError(code, text);
    await pause(waitMs, request.signal);
  }
}

/** Calls `onValue` with each line of a streamed answer; resolves when the server ends it. */
export async function stream(
  connection: Connection,
  request: Request,
  handlers: { readonly onOpen: () => void; readonly onValue: (value: unknown) => void },
): Promise<void> {
  const response = await open(connection, request, request.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  if (response.statusCode !== 200) throw statusError(response.statusCode ?? 0, await readText(connection, response));
  handlers.onOpen();
  let partial = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const lines = (chunk as string).split('\n');
    lines[0] = partial + (lines[0] ?? '');
    partial = lines.pop() ?? '';
    for (const line of lines) {
      // Buffered lines must not reach a caller that has moved on.
      request.signal?.throwIfAborted();
      if (line) handlers.onValue(parseJson(line));
    }
  }
}

export function statusError(code: number, answer: unknown): KubeError {
  const status = typeof answer === 'string' ? fieldsOfJson(answer) : answer;
  if (isRecord(status) && typeof status['message'] === 'string') {
    const { reason, message, details } = status;
    const namesObject = isRecord(details) && Boolean(details['name']);
    return new KubeError(code, typeof reason === 'string' ? reason : '', message, { namesObject });
  }
  // Proxies and the API server's own 404 page answer in plain text.
  return new KubeError(code, '', `HTTP ${code}: ${String(answer).trim().slice(0, 200)}`);
}

/** A token may have rotated since it was read, so a 401 is tried once more if there are other credentials by now. */
async function open(connection: Connection, request: Request, timeoutMs: number): Promise<http.IncomingMessage> {
  const credentials = await logIn(connection, request.signal);
  const response = await exchange(connection, credentials, request, timeoutMs);
  if (response.statusCode !== 401) return response;
  const refusal = statusError(401, await readText(connection, response));
  connection.discard(credentials);
  const renewed = await logIn(connection, request.signal);
  if (isDeepStrictEqual([renewed.headers, renewed.tls], [credentials.headers, credentials.tls])) {
    throw refusal;
  }
  return exchange(connection, renewed, request, timeoutMs);
}

/** A login has no deadline, since a plugin may be waiting for a person, but the signal ends the wait. */
function logIn(connection: Connection, signal: AbortSignal | undefined): Promise<Credentials> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    void connection
      .credentials()
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}

function exchange(
  connection: Connection,
  credentials: Credentials,
  request: Request,
  timeoutMs: number,
): Promise<http.IncomingMessage> {
  const login = connection.requestOptions(credentials, request.isRead ?? request.method === 'GET');
  const body = request.body === undefined ? undefined : Buffer.from(stringifyJson(request.body));
  const options: https.RequestOptions = {
    ...login,
    method: request.method,
    path: connection.server.pathname.replace(/\/$/, '') + request.path + queryString(request.query),
    headers: {
      ...credentials.headers,
      accept: 'application/json',
      'user-agent': 'kubehold',
      ...(body && { 'content-type': 'application/json', 'content-length': body.length }),
      ...request.headers,
    },
    ...(request.signal && { signal: request.signal }),
  };
  request.signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let response: http.IncomingMessage | undefined;
    const outgoing = (connection.server.protocol === 'http:' ? http : https).request(connection.server, options);
    const timer = setTimeout(() => {
      (response ?? outgoing).destroy(new Error(`no answer within ${Math.round(timeoutMs / 1000)} s`));
    }, timeoutMs);
    outgoing.on('close', () => clearTimeout(timer));
    // The agent would pass a proxy's refusal on as the API server's answer, and a 404 means "there is none".
    outgoing.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) reject(unreachable(connection, new Error(`the proxy answered ${statusCode}`)));
    });
    outgoing.on('response', (incoming) => resolve((response = incoming)));
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      const metClosedSocket = !response && outgoing.reusedSocket && error.code === 'ECONNRESET';
      if (metClosedSocket && request.method === 'GET') resolve(exchange(connection, credentials, request, timeoutMs));
      else reject(unreachable(connection, error));
    });
    outgoing.end(body);
  });
}

function readText(connection: Connection, response: http.IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    // Buffers that were kept until the end would outlive a collection, and then stay until a full one.
    let text = '';
    response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
    response.on('end', () => resolve(text));
    response.on('error', (error) => reject(unreachable(connection, error)));
  });
}

function parseAnswer(connection: Connection, text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    // The parser's own message quotes the text, which may be a Secret.
    throw new KubeError(0, 'NotJson', `the server at ${connection.server.origin} did not answer in JSON`);
  }
}

function unreachable(connection: Connection, cause: NodeJS.ErrnoException): KubeError {
  const why = messageOf(cause) || cause.code;
  const through = connection.proxy ? ` through the proxy ${connection.proxy.host}` : '';
  return new KubeError(
    0,
    'Unreachable',
    `cannot reach the API server at ${connection.server.origin}${through}: ${why}`,
  );
}

function queryString(query: Request['query'] = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value ? [`${key}=${encodeURIComponent(value)}`] : []));
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}
