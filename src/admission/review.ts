import { Ajv, type ValidateFunction } from 'ajv';
import type { User } from '../kube/access.ts';
import { parseJson } from '../kube/json.ts';
import { isRecord, type KubeObject } from '../kube/objects.ts';
import { PODS } from '../kube/resources.ts';

export const REVIEW_API_VERSION = 'admission.k8s.io/v1';

export interface ReviewRequest {
  readonly uid: string;
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';
  readonly resource: { readonly group: string; readonly version: string; readonly resource: string };
  readonly subResource?: string;
  /** Absent in a collection delete. */
  readonly name?: string;
  readonly namespace?: string;
  readonly userInfo: User;
  /** On CREATE, it may have no name and no UID yet. */
  readonly object?: KubeObject | null;
  readonly oldObject?: KubeObject | null;
  readonly dryRun?: boolean;
  readonly options?: Readonly<Record<string, unknown>> | null;
}

export function isDeletion(request: ReviewRequest): boolean {
  return request.operation === 'DELETE' || isEviction(request);
}

export function isEviction({ operation, resource, subResource }: ReviewRequest): boolean {
  return operation === 'CREATE' && subResource === 'eviction' && resource.resource === PODS.plural && !resource.group;
}

/** An Eviction can carry its dry run inside, where the review's own flag does not show it. */
export function isDryRun({ dryRun, object }: ReviewRequest): boolean {
  const options = object?.['deleteOptions'];
  return dryRun === true || (isRecord(options) && Array.isArray(options['dryRun']) && options['dryRun'].length > 0);
}

/** A body that is not an AdmissionReview, or is one past a limit. `statusCode` is the HTTP answer. */
export class BadReview extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

/** The API server reads no object nested deeper than 10,000, and a review wraps it in three more levels. */
export const MAX_NESTING = 10_100;

/** A review holds a stored object of at most 1.5 MiB and a sent one of 3 MiB, and JSON has about 0.8 values a byte at most. */
export const MAX_VALUES = 4_000_000;

/** Counted as one value each, 2.9 million distinct keys took 10 s and 890 MiB to parse. */
const VALUES_PER_KEY = 3;

/** Parsed, `{},` takes about this much, and counts as two values: the rest is for garbage not yet collected. */
const BYTES_PER_VALUE = 64;

const text = { type: 'string' };
const texts = { type: 'array', items: text, nullable: true };
const textMap = { type: 'object', additionalProperties: text, nullable: true };

/** Only what Kubehold reads. The rest of an object is its own business. */
const object = {
  type: 'object',
  nullable: true,
  required: ['apiVersion', 'kind', 'metadata'],
  properties: {
    apiVersion: text,
    kind: text,
    metadata: {
      type: 'object',
      properties: {
        name: text,
        namespace: text,
        uid: text,
        labels: textMap,
        annotations: textMap,
        finalizers: texts,
        ownerReferences: { type: 'array', nullable: true, items: { type: 'object' } },
      },
    },
  },
};

const schema = {
  type: 'object',
  required: ['apiVersion', 'kind', 'request'],
  properties: {
    apiVersion: { const: REVIEW_API_VERSION },
    kind: { const: 'AdmissionReview' },
    request: {
      type: 'object',
      required: ['uid', 'operation', 'resource', 'userInfo'],
      properties: {
        uid: text,
        operation: { enum: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'] },
        resource: {
          type: 'object',
          required: ['version', 'resource'],
          properties: { group: text, version: text, resource: text },
        },
        subResource: text,
        name: text,
        namespace: text,
        userInfo: { type: 'object', properties: { username: text, groups: texts } },
        object,
        oldObject: object,
        dryRun: { type: 'boolean' },
        options: { type: 'object', nullable: true },
      },
    },
  },
};

/**
 * Returns a function that turns a body into its request, or throws a `BadReview`.
 * `weigh` is told beforehand how much memory that may take, and can throw to prevent it.
 */
export function reviewParser(): (body: Buffer, weigh?: (bytes: number) => void) => ReviewRequest {
  const isReview: ValidateFunction<{ request: ReviewRequest }> = new Ajv({
    meta: false,
    validateSchema: false,
  }).compile(schema);
  return (body, weigh) => {
    const values = countValues(body);
    weigh?.(body.length + values * BYTES_PER_VALUE);
    let review: unknown;
    try {
      review = parseJson(body.toString());
    } catch {
      throw new BadReview(400, 'the body is not JSON');
    }
    if (!isReview(review)) {
      const [error] = isReview.errors ?? [];
      throw new BadReview(
        400,
        `not an ${REVIEW_API_VERSION} AdmissionReview: ${error?.instancePath.slice(0, 200) || 'the body'} ${error?.message}`,
      );
    }
    const { request } = review;
    if (request.operation === 'DELETE' && !(request.oldObject?.metadata.name && request.oldObject.metadata.uid)) {
      throw new BadReview(400, 'a DELETE review needs request.oldObject, with its name and UID');
    }
    if ((request.operation === 'CREATE' || request.operation === 'UPDATE') && !request.object) {
      throw new BadReview(400, `a ${request.operation} review needs request.object`);
    }
    return request;
  };
}

const PUNCTUATION = Buffer.from('"\\,:[{]}');

/** Throws past a limit: parsed, 32 MiB of brackets would take gigabytes. */
function countValues(body: Buffer): number {
  // In locals, because this loop runs for every byte of every review.
  const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, OPEN_MAP, CLOSE_LIST, CLOSE_MAP] = PUNCTUATION;
  const { length } = body;
  let depth = 0;
  let values = 0;
  for (let at = 0; at < length; at++) {
    const byte = body[at];
    if (byte === QUOTE) {
      while (++at < length) {
        const inner = body[at];
        if (inner === QUOTE) break;
        if (inner === BACKSLASH) at++;
      }
    } else if (byte === OPEN_LIST || byte === OPEN_MAP) {
      values++;
      if (++depth > MAX_NESTING) throw new BadReview(400, `the review is nested more than ${MAX_NESTING} deep`);
    } else if (byte === CLOSE_LIST || byte === CLOSE_MAP) {
      depth--;
    } else if (byte === COMMA) {
      values++;
    } else if (byte === COLON) {
      values += VALUES_PER_KEY;
    }
  }
  if (values > MAX_VALUES) throw new BadReview(413, `the review has more than ${MAX_VALUES} values`);
  return values;
}
