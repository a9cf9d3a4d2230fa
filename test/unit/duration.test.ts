import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { DURATION_PATTERN, formatDuration, parseDuration } from '../../src/api/duration.ts';

test.each([
  ['0', 0],
  ['0s', 0],
  ['500ms', 500],
  ['1.1s', 1100],
  ['1m1ms', 60_001],
  ['1h30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['2d', 172_800_000],
])('%s is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each([
  ['30', /needs a unit/],
  ['-1s', /negative/],
  ['', /such as 90s/],
  ['1h 30m', /no spaces/],
  ['1w', /units ms, s, m, h or d/],
  ['999999d', /longer than 292 years/],
])('"%s" is refused', (text, message) => {
  expect(() => parseDuration(text)).toThrow(message);
});

test.each([
  ['999ms', '0s'],
  ['119s', '119s'],
  ['2m', '2m'],
  ['9m59s', '9m59s'],
  ['179m59s', '179m'],
  ['3h1m', '3h1m'],
  ['47h59m', '47h'],
  ['49h', '2d1h'],
  ['8d5h', '8d'],
  ['731d', '2y1d'],
  ['3000d', '8y'],
])('%s is shown as %s', (text, shown) => {
  expect(formatDuration(parseDuration(text))).toBe(shown);
});

test('a negative span is shown as 0s', () => {
  expect(formatDuration(-5000)).toBe('0s');
});

test('the parser accepts what the pattern accepts under RE2', () => {
  const pattern = RE2JS.compile(DURATION_PATTERN);
  const token = fc.constantFrom('0', '1', '1', '.', 'ms', 's', 'm', 'h', 'd', '-', '\n');
  fc.assert(
    fc.property(fc.string({ unit: token, maxLength: 5 }), (text) => {
      if (pattern.test(text)) expect(parseDuration(text)).toBeGreaterThanOrEqual(0);
      else expect(() => parseDuration(text)).toThrow(/is not a duration/);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
