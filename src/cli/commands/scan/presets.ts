import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Discovery } from '../../../kube/discovery.ts';
import { messageOf } from '../../../kube/errors.ts';
import { groupOf } from '../../../kube/objects.ts';
import { builtInKindsBeside } from '../../../manifests/built-in-kinds.ts';
import { readDocuments } from '../../../manifests/documents.ts';
import { loadValidManifests } from '../../../manifests/load.ts';
import type { Rule } from '../../../policy/compile.ts';
import { needsOf } from '../../../policy/needs.ts';
import { isWildcard } from '../../../policy/target-set.ts';
import { packageFile } from '../../../sandbox/package-files.ts';
import { chooseVersion, UnservedVersion } from '../../../views/view.ts';
import type { Caveats } from '../../terminal/output.ts';

export interface Preset {
  readonly name: string;
  readonly file: string;
  readonly rules: readonly Rule[];
}

/** It fits any cluster, and has the relations of every other preset for the built-in kinds. */
const GENERAL_PRESET = 'recommended';

/** The general preset, then those for the custom resources that the cluster serves. */
export async function fittingPresets(discovery: Discovery, { notChecked }: Caveats): Promise<Preset[]> {
  const fileOf = (name: string): string => packageFile('manifests/presets', name);
  const general = `${GENERAL_PRESET}.yaml`;
  const others = readdirSync(fileOf('.')).filter((name) => name.endsWith('.yaml') && name !== general);
  const fitting = others.sort().map(async (name) => {
    try {
      const preset = (await mentionsServedGroup(fileOf(name), discovery)) && (await load(fileOf(name)));
      const served = preset ? await Promise.all(preset.rules.map((rule) => hasItsKinds(rule, discovery))) : [];
      return preset && served.includes(true) ? [preset] : [];
    } catch (error) {
      notChecked.add(`whether the preset ${basename(name, '.yaml')} fits: ${messageOf(error)}`);
      return [];
    }
  });
  return [await load(fileOf(general)), ...(await Promise.all(fitting)).flat()];
}

/** Compiling every preset would take most of a small cluster's scan. */
async function mentionsServedGroup(file: string, discovery: Discovery): Promise<boolean> {
  const apiVersions = new Set(readFileSync(file, 'utf8').match(/(?<=apiVersion: )[\w./-]+/g));
  const custom = [...apiVersions].filter((apiVersion) => builtInKindsBeside({ apiVersion, kind: '' }).length === 0);
  const served = await Promise.all(custom.map((apiVersion) => discovery.group(groupOf(apiVersion))));
  return served.flat().length > 0;
}

async function load(file: string): Promise<Preset> {
  const { rules } = loadValidManifests(await readDocuments([file]));
  return { name: basename(file, '.yaml'), file, rules: rules.map(({ rule }) => rule) };
}

/** Whether the cluster serves one of the rule's custom kinds, and none in a version that the rule cannot read. */
async function hasItsKinds(rule: Rule, discovery: Discovery): Promise<boolean> {
  const needs = needsOf(rule).filter(({ kind }) => !isWildcard(kind) && builtInKindsBeside(kind).length === 0);
  try {
    const served = await Promise.all(
      needs.map(async ({ kind }) => chooseVersion(await discovery.group(groupOf(kind.apiVersion)), kind)),
    );
    return served.some(Boolean);
  } catch (error) {
    if (error instanceof UnservedVersion) return false;
    throw error;
  }
}
