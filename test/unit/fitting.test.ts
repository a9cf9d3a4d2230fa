import { describe, expect, it } from 'vitest';
import { fitted, MAX_WEBHOOKS } from '../../src/controllers/registration/fitting.ts';
import { mutatingHooks } from '../../src/controllers/registration/mutating-hooks.ts';
import { validatingHooks } from '../../src/controllers/registration/validating-hooks.ts';
import { compileRule } from '../../src/policy/compile.ts';
import { deletionPolicy, GADGET, inNamespace, ref, usage, WIDGET, widget } from '../support/widgets.ts';

const EXCLUDED = new Set(['kube-system']);
const BUNDLE = 'x'.repeat(1_200);

function registered(index, target, kind = 'DeletionPolicy', spec = { locked: true }) {
  const selector = { matchLabels: { team: `team-${index}` } };
  const policy = deletionPolicy(`p${index}`, { target: { ...target, selector }, ...spec });
  const enforced = { ...target, plural: `${target.kind.toLowerCase()}s`, namespaced: true, selector };
  return { rule: compileRule({ ...policy, kind }), enforced, outlastsNamespace: false };
}

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const hooksOn = (hooks, plural) =>
  hooks.filter(({ rules }) => rules.some(({ resources }) => resources.includes(plural)));

it('calls once for a kind that a rule guards everywhere, unless a narrower rule fails closed where it does not', () => {
  const everywhere = registered(0, WIDGET);
  delete everywhere.enforced.selector;
  const namespaceSelector = inNamespace('shop');
  const used = {
    rule: compileRule(usage('shop', 'u', { of: ref(widget('shop', 'w')), reason: 'in use' })),
    enforced: { ...everywhere.enforced, namespaceSelector },
  };
  const lenient = registered(2, WIDGET, 'DeletionPolicy', { locked: true, failurePolicy: 'Ignore' });
  const narrower = [registered(1, WIDGET), used, lenient];
  expect(hooksOn(validatingHooks(narrower, EXCLUDED), 'widgets')).toHaveLength(3);
  const hooksFor = (rules) => hooksOn(validatingHooks(rules, EXCLUDED), 'widgets');
  const termsOf = (hooks) =>
    hooks.map(({ failurePolicy, objectSelector }) => [failurePolicy, objectSelector]).toSorted();
  const hooks = hooksFor([...narrower, everywhere]);
  expect(termsOf(hooks)).toEqual([['Fail', undefined]]);
  for (const hook of hooks) expect(hook.namespaceSelector.matchExpressions).toMatchObject([{ operator: 'NotIn' }]);

  const strict = registered(1, WIDGET);
  expect(termsOf(hooksFor([strict, { ...lenient, enforced: everywhere.enforced }]))).toEqual([
    ['Fail', strict.enforced.selector],
    ['Ignore', undefined],
  ]);
});

describe('fitting hooks into a configuration', () => {
  it('leaves them alone while they fit', () => {
    const hooks = validatingHooks(
      many(90, (index) => registered(index, WIDGET)),
      EXCLUDED,
    );
    expect(fitted(hooks, BUNDLE, EXCLUDED)).toBe(hooks);
    expect(hooksOn(fitted(hooks, BUNDLE.repeat(10), EXCLUDED), 'widgets')).toHaveLength(1);
  });

  it('drops the selectors of the busiest resource only, and keeps exclusions and failure policies', () => {
    const lenient = registered(500, WIDGET, 'DeletionPolicy', { locked: true, failurePolicy: 'Ignore' });
    const rules = [...many(498, (index) => registered(index, WIDGET)), lenient, registered(0, GADGET)];
    const hooks = fitted(validatingHooks(rules, EXCLUDED), BUNDLE, EXCLUDED);
    const wide = {
      objectSelector: undefined,
      namespaceSelector: { matchExpressions: [{ operator: 'NotIn', values: ['kube-system'] }] },
    };
    expect(hooksOn(hooks, 'widgets')).toMatchObject([
      { ...wide, failurePolicy: 'Fail' },
      { ...wide, failurePolicy: 'Ignore' },
    ]);
    expect(hooksOn(hooks, 'gadgets')).toMatchObject([{ objectSelector: { matchLabels: { team: 'team-0' } } }]);
    expect(new Set(hooks.map(({ name }) => name)).size).toBe(hooks.length);
  });

  it('fits 500 finalizers on 500 kinds, which still never fail a write under Ignore', () => {
    const rules = many(500, (index) =>
      registered(index, { ...WIDGET, kind: `Kind${index}` }, 'FinalizerPolicy', { finalizer: `example.com/f${index}` }),
    );
    const hooks = fitted(mutatingHooks(rules, EXCLUDED), BUNDLE, EXCLUDED);
    expect(hooks.length).toBeLessThanOrEqual(MAX_WEBHOOKS);
    for (const { enforced } of rules)
      expect(hooksOn(hooks, enforced.plural)).toMatchObject([{ failurePolicy: 'Ignore', scope: 'report' }]);
  });
});
