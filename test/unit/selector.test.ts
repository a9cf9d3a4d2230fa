import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isLabelKey, isLabelValue, matchesSelector, selectorProblem, selectorText } from '../../src/kube/selector.ts';

const requiring = (key, operator, values?) => ({ matchExpressions: [{ key, operator, values }] });

test.each([
  [undefined, '', true],
  [{}, '', true],
  [{ matchLabels: { tier: '', app: 'web' } }, 'app=web,tier=', true],
  [{ matchLabels: { other: '' } }, 'other=', false],
  [requiring('app', 'In', ['web', 'db']), 'app in (db,web)', true],
  [requiring('other', 'In', ['']), 'other in ()', false],
  [requiring('app', 'NotIn', ['web']), 'app notin (web)', false],
  [requiring('other', 'NotIn', ['web']), 'other notin (web)', true],
  [requiring('tier', 'Exists'), 'tier', true],
  [requiring('constructor', 'Exists'), 'constructor', false],
  [{ matchLabels: { app: 'web' }, ...requiring('tier', 'DoesNotExist', []) }, '!tier,app=web', false],
])('%j is "%s" and matches: %s', (selector, text, matches) => {
  expect(selectorProblem(selector)).toBeUndefined();
  expect(selectorText(selector)).toBe(text);
  expect(matchesSelector(selector, { app: 'web', tier: '' })).toBe(matches);
});

test.each([
  [{ matchLabels: { 'a b': 'c' } }, /^matchLabels: "a b" is not a label key/],
  [{ matchLabels: { a: 'b,c=d' } }, /not a label value/],
  [requiring('', 'Exists'), /^matchExpressions\[0\]: "" is not a label key/],
  [requiring('a', 'In'), /needs at least one value/],
  [requiring('a', 'NotIn', []), /needs at least one value/],
  [requiring('a', 'In', ['b', '-']), /"-" is not a label value/],
  [requiring('a', 'Exists', ['b']), /takes no values/],
  [requiring('a', 'Gt', ['1']), /operator "Gt"/],
])('%j is refused', (selector, message) => {
  expect(selectorProblem(selector)).toMatch(message);
});

test.each([
  ['A_b.c-1', true, true],
  ['', false, true],
  ['example.com/a', true, false],
  ['a'.repeat(63), true, true],
  [`${'a'.repeat(253)}/a`, true, false],
  ...['a'.repeat(64), `${'a'.repeat(254)}/a`, '/a', 'a/', 'a/b/c', 'A/b', 'a..b/c', 'a-', 'a\n'].map((text) => [
    text,
    false,
    false,
  ]),
] as [string, boolean, boolean][])('label syntax %#', (text, key, value) => {
  expect([isLabelKey(text), isLabelValue(text)]).toEqual([key, value]);
});

test('In and Exists are the opposites of NotIn and DoesNotExist', () => {
  const word = fc.constantFrom('a', 'b', 'constructor');
  const labels = fc.option(fc.dictionary(word, word), { nil: undefined });
  fc.assert(
    fc.property(word, fc.array(word, { minLength: 1 }), labels, (key, values, given) => {
      const matches = (operator) => matchesSelector(requiring(key, operator, values), given);
      return matches('In') !== matches('NotIn') && matches('Exists') !== matches('DoesNotExist');
    }),
    { seed: 1 },
  );
});
