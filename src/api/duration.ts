const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const UNITS = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY, y: YEAR };

type Unit = keyof typeof UNITS;

/** Go's own limit. It also keeps "now plus a duration" a valid date. */
const MAX_YEARS = 292;

/** The syntax that parseDuration accepts, valid in both RE2 and JavaScript. */
export const DURATION_PATTERN = '^(0|([0-9]+(\\.[0-9]+)?(ms|s|m|h|d))+)$';

/** Whole milliseconds for a Go-style duration such as `1h30m`, `1.5h` or `500ms`; `d` is 24 hours. */
export function parseDuration(text: string): number {
  if (!new RegExp(DURATION_PATTERN).test(text)) {
    throw new Error(`${JSON.stringify(text)} is not a duration: ${syntaxProblem(text)}`);
  }
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)(ms|s|m|h|d)/g)) total += Number(amount) * UNITS[unit as Unit];
  if (total > MAX_YEARS * YEAR) throw new Error(`${JSON.stringify(text)} is longer than ${MAX_YEARS} years`);
  return Math.round(total);
}

function syntaxProblem(text: string): string {
  if (text.startsWith('-')) return 'it may not be negative';
  if (/^[\d.]+$/.test(text)) return 'it needs a unit (ms, s, m, h or d)';
  return 'write numbers with the units ms, s, m, h or d and no spaces, such as 90s or 1h30m';
}

/** kubectl's steps for the AGE column: below each bound, the unit shown and the one for the remainder. */
const AGE_STEPS: readonly (readonly [below: number, unit: Unit, remainder?: Unit])[] = [
  [2 * MINUTE, 's'],
  [10 * MINUTE, 'm', 's'],
  [3 * HOUR, 'm'],
  [8 * HOUR, 'h', 'm'],
  [2 * DAY, 'h'],
  [8 * DAY, 'd', 'h'],
  [2 * YEAR, 'd'],
  [8 * YEAR, 'y', 'd'],
];

/** As kubectl prints ages, rounding down. A negative span, which clock skew can cause, is `0s`. */
export function formatDuration(ms: number): string {
  const span = Math.max(0, ms);
  const [, unit, remainder] = AGE_STEPS.find(([below]) => span < below) ?? [Infinity, 'y'];
  const rest = remainder === undefined ? 0 : Math.floor((span % UNITS[unit]) / UNITS[remainder]);
  return `${Math.floor(span / UNITS[unit])}${unit}${rest === 0 ? '' : `${rest}${remainder}`}`;
}
