import { parse, stringify } from 'yaml';
import { withNewOwners } from '../../../archive/restore/carry-out.ts';
import type { Plan } from '../../../archive/restore/plan.ts';
import type { Outcome, Step } from '../../../archive/restore/step.ts';
import { stringifyJson } from '../../../kube/json.ts';
import { describeObject } from '../../../kube/objects.ts';
import { counted } from '../../../reporting/text.ts';
import type { OutputFlags } from '../../flags.ts';
import { reference } from '../../terminal/hold-report.ts';
import { tableLines } from '../../terminal/layout.ts';
import { EXIT, paragraphs, print, section, type Exit, type Line } from '../../terminal/output.ts';

const OUTCOMES: readonly Outcome[] = ['restored', 'already there', 'left to its controller', 'name taken', 'failed'];

const NO_COPY = 'These went too, and have no copy:';

export function isComplete({ waves, gaps }: Plan): boolean {
  return gaps.length === 0 && !waves.flat().some(isNotBack);
}

export function planLines({ waves, gaps }: Plan): Line[] {
  const steps = waves.flat();
  const toCreate = steps.filter(({ outcome }) => !outcome).length;
  return paragraphs(
    [{ text: `${counted(toCreate, 'object')} will be created, in this order:`, tone: 'heading' }],
    tableLines(
      ['OBJECT', 'PLAN'],
      steps.map((step) => [titleOf(step), step.outcome ?? 'create']),
    ),
    section('Note:', noteLines(steps)),
    section(NO_COPY, gaps),
  );
}

export function resultLines(plan: Plan): Line[] {
  const steps = plan.waves.flat();
  const tally = OUTCOMES.flatMap((outcome) => {
    const count = steps.filter((step) => step.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
  return paragraphs(
    tableLines(
      ['OBJECT', 'RESULT'],
      steps.map((step) => [titleOf(step), step.outcome ?? '']),
    ),
    section('Note:', noteLines(steps)),
    section(NO_COPY, plan.gaps),
    [{ text: `${tally.join(', ')}.`, tone: isComplete(plan) ? 'good' : 'bad' }],
  );
}

export function restoreData(plan: Plan): object {
  const objects = plan.waves.flat().map(({ deleted: { entry }, outcome, notes }) => ({
    object: reference(entry),
    uid: entry.uid,
    outcome: outcome ?? 'create',
    notes,
  }));
  return { complete: isComplete(plan), objects, notCopied: plan.gaps };
}

/** For kubectl to read. An owner that is not back has no UID to point at, so references to it are left out. */
export function printManifests({ waves, uids, gaps }: Plan, { output }: OutputFlags): Exit {
  const steps = waves.flat().filter(({ outcome }) => outcome !== 'left to its controller');
  const items = steps.flatMap(({ manifest, outcome }) =>
    manifest && outcome !== 'failed' ? [withNewOwners(manifest, uids)] : [],
  );
  // Kubernetes reads YAML 1.1. In double quotes, the escapes that `print` writes mean the characters that they replace.
  const style = {
    version: '1.1',
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
  } as const;
  const text =
    output === 'json'
      ? stringifyJson({ apiVersion: 'v1', kind: 'List', items })
      : items.map((item) => `---\n${stringify(parse(stringifyJson(item), { intAsBigInt: true }), style)}`).join('');
  print(text.trimEnd().split('\n'));
  print(paragraphs(section('Note:', noteLines(steps)), section(NO_COPY, gaps)), process.stderr);
  return items.length < steps.length || gaps.length > 0 ? EXIT.no : EXIT.fine;
}

function isNotBack({ outcome }: Step): boolean {
  return outcome === 'failed' || outcome === 'name taken';
}

function noteLines(steps: readonly Step[]): string[] {
  return steps.flatMap((step) => step.notes.map((note) => `${titleOf(step)}: ${note}`));
}

function titleOf({ deleted }: Step): string {
  return describeObject(deleted.entry);
}
