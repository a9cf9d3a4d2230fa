import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import type { Static, TSchema } from 'typebox';
import { messageOf } from '../kube/errors.ts';
import { nearestName } from '../kube/nearest-name.ts';
import { isRecord } from '../kube/objects.ts';
import { DURATION_PATTERN } from './duration.ts';

export type FieldPath = readonly (string | number)[];

/** A message may quote a value of any size, and has to fit in a status. */
const MAX_MESSAGE_LENGTH = 8_192;

/** A value that cannot be used. The message begins with the field. */
export class FieldError extends Error {
  override readonly name = 'FieldError';
  readonly field: FieldPath;

  constructor(field: FieldPath, problem: string) {
    super(`${fieldText(field)}: ${problem}`.slice(0, MAX_MESSAGE_LENGTH));
    this.field = field;
  }
}

/** Runs `work`, and blames this field for whatever it throws. */
export function atField<T>(field: FieldPath, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new FieldError(field, messageOf(error));
  }
}

/** `spec.referencedBy[0].paths`. */
export function fieldText(field: FieldPath): string {
  return field.map((part, index) => (typeof part === 'number' ? `[${part}]` : index > 0 ? `.${part}` : part)).join('');
}

let ajv: Ajv | undefined;
const validators = new Map<TSchema, ValidateFunction>();

/** Returns the value, typed, or throws a `FieldError` under `at`. Unknown fields are errors. */
export function validated<S extends TSchema>(schema: S, value: unknown, at: FieldPath): Static<S> {
  let validate = validators.get(schema);
  if (!validate) {
    ajv ??= new Ajv({ strict: false, verbose: true, meta: false, validateSchema: false, validateFormats: false });
    validate = ajv.compile(closed(schema) as object);
    validators.set(schema, validate);
  }
  const error = validate(value) ? undefined : validate.errors?.[0];
  if (error) throw explain(error, at);
  return value as Static<S>;
}

/** A CRD may not say `additionalProperties: false`, so the schemas leave it out. */
export function closed(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;
  const { properties, items } = schema;
  if (items) return { ...schema, items: closed(items) };
  if (!isRecord(properties)) return schema;
  const fields = Object.entries(properties).map(([name, field]) => [name, closed(field)] as const);
  return { ...schema, properties: Object.fromEntries(fields), additionalProperties: false };
}

function explain(error: ErrorObject, at: FieldPath): FieldError {
  const steps = error.instancePath.split('/').slice(1);
  const field = [...at, ...steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll('~1', '/')))];
  const known = Object.keys((error.parentSchema?.['properties'] as object | undefined) ?? {});
  const params = error.params as Record<string, string>;
  switch (error.keyword) {
    case 'required':
    case 'additionalProperties': {
      // A missing field is most often a misspelt one, and the misspelling is what to point at.
      const unknown = Object.keys(error.data as object).find((name) => !known.includes(name));
      if (unknown === undefined) return new FieldError([...field, params['missingProperty'] ?? ''], 'is required');
      const nearest = nearestName(unknown, known);
      const fix = nearest ? `did you mean ${nearest}?` : `the fields here are ${known.join(', ')}`;
      return new FieldError([...field, unknown], `unknown field; ${fix}`);
    }
    case 'enum':
      return new FieldError(field, `must be one of ${(error.schema as string[]).join(', ')}`);
    case 'minItems':
    case 'minLength':
      return new FieldError(field, 'may not be empty');
    case 'pattern': {
      const form = params['pattern'] === DURATION_PATTERN ? 'duration, such as 30s or 24h' : String(field.at(-1));
      return new FieldError(field, `${JSON.stringify(error.data)} is not a valid ${form}`);
    }
    default:
      return new FieldError(field, error.message ?? 'is not valid');
  }
}
