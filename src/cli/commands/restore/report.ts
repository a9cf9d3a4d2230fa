import { parse } from 'yaml';
import { withNewOwners } from '../../../archive/restore/carry-out.ts';
import type { Plan } from '../../../archive/restore/plan.ts';
import type { Outcome, Step } from '../../../archive/restore/step.ts';
import { stringifyJson } from '../../../kube/json.ts';
import { describeObject } from '../../../kube/objects.ts';
import { counted } from '../../../reporting/text.ts';
import type { OutputFlags } from '../../flags.ts';
import { tableLines } from '../../terminal/layout.ts';
import { reference } from '../../terminal/names.ts';
import { EXIT, paragraphs, print, section, type Exit, type Line } from '../../terminal/output.ts';
import { yamlLines } from '../../terminal/yaml.ts';

const OUTCOMES: readonly Outcome[] = ['restored', 'already there', 'left to its controller', 'name taken', 'failed'];

export function isComplete({ waves, gaps }: Plan): boolean {
  return gaps.length === 0 && !waves.flat().some(({ outcome }) => outcome === 'failed' || outcome === 'name taken');
}

export function planLines(plan: Plan, toCreate: number): Line[] {
  const heading = `${counted(toCreate, 'object')} will be created, in this order:`;
  return paragraphs([{ text: heading, tone: 'heading' }], stepLines(plan, 'PLAN'));
}

export function resultLines(plan: Plan): Line[] {
  const steps = plan.waves.flat();
  const tally = OUTCOMES.flatMap((outcome) => {
    const count = steps.filter((step) => step.outcome === outcome).length;
    return count > 0 ? [`${count} ${outcome}`] : [];
  });
  return paragraphs(stepLines(plan, 'RESULT'), [
    { text: `${tally.join(', ')}.`, tone: isComplete(plan) ? 'good' : 'bad' },
  ]);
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
  // Kubernetes reads YAML 1.1.
  const lines =
    output === 'json'
      ? [stringifyJson({ apiVersion: 'v1', kind: 'List', items })]
      : items.flatMap((item) => ['---', ...yamlLines(parse(stringifyJson(item), { intAsBigInt: true }), '1.1')]);
  print(lines);
  print(remarkLines(steps, gaps), process.stderr);
  return items.length < steps.length || gaps.length > 0 ? EXIT.no : EXIT.fine;
}

function stepLines({ waves, gaps }: Plan, column: string): Line[] {
  const steps = waves.flat();
  const rows = steps.map(({ deleted, outcome }) => [describeObject(deleted.entry), outcome ?? 'create']);
  return paragraphs(tableLines(['OBJECT', column], rows), remarkLines(steps, gaps));
}

function remarkLines(steps: readonly Step[], gaps: Plan['gaps']): Line[] {
  const notes = steps.flatMap(({ deleted, notes }) => notes.map((note) => `${describeObject(deleted.entry)}: ${note}`));
  return paragraphs(section('Note:', notes), section('These went too, and have no copy:', gaps));
}
