import { parseDuration } from '../api/duration.ts';
import { atField, FieldError, type FieldPath } from '../api/validation.ts';

/** A year: longer than anyone remembers asking for a deletion. */
const LONGEST_WITHIN_MS = parseDuration('366d');

/** In milliseconds. Throws a `FieldError`. */
export function durationAt(field: FieldPath, text: string): number {
  return atField(field, () => parseDuration(text));
}

/** The same, for the `within` of a replay or a budget. */
export function withinAt(field: FieldPath, text: string): number {
  const ms = durationAt(field, text);
  if (ms < 1000 || ms > LONGEST_WITHIN_MS) throw new FieldError(field, 'must be from 1s to 366d');
  return ms;
}
