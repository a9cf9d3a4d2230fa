import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { findBinaries } from '../../src/sandbox/binaries.ts';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { outputOf, run } from '../../src/sandbox/run.ts';
import { deletionPolicy } from '../../test/support/widgets.ts';
import { checkAnswers, createNamespaces, generatingProxy, indexOf, registeredPath, reviewsOf } from '../generated.ts';
import { cpuSeconds, interleave, medianOf, metric, range, shown } from '../measure.ts';
import { gadgetsHoldWidgets, OTHER_KINDS } from '../stage.ts';

const WRK = { programs: ['wrk'], packages: ['wrk=4.2.0'] };
const OPA = { programs: ['opa'], packages: ['opa=1.17.0'] };
const CONNECTIONS = 16;

/** `Cached` decisions under load, against OPA and the floor; then with fewer references, and with more policies. */
export async function cached(stage) {
  const references = stage.size(100_000, 2_000);
  const rounds = stage.size(15, 1);
  await createNamespaces(stage);
  const large = await stage.serve(await generatingProxy(stage, references));
  await stage.enforce(gadgetsHoldWidgets({ consistency: 'Cached' }));
  // It has been Ready since before its index was full, and a restart waits for that.
  await large.restart();
  const small = await stage.serve({ ...(await generatingProxy(stage, references / 10)), args: ['--role', 'webhook'] });
  const index = stage.workspace.path('index.json');
  writeFileSync(index, JSON.stringify(indexOf(references)));

  const reviews = reviewsOf(stage.size(2_000, 100), references);
  const path = () => registeredPath(stage);
  const floor = await stage.nodeRival('floor', index);
  const loads = {
    kubehold: await loadOn(stage, large, reviews, path),
    opa: await loadOn(stage, await startOpa(stage, index), reviews),
    floor: await loadOn(stage, floor, reviews),
    small: await loadOn(stage, small, reviewsOf(reviews.length, references / 10), path),
  };
  const first = await interleave(rounds, loads);
  stage.note(`${shown(references)} references; half of the reviews are refused`);
  describe(stage, first, { kubehold: 'Kubehold', opa: 'OPA', floor: 'floor', small: 'a tenth of the references' });
  const ratio = (results, figure, other) => medianOf(results, (round) => round.kubehold[figure] / round[other][figure]);
  stage.target("requests per CPU-second, to OPA's", ratio(first, 'perCpuSecond', 'opa'), 'x', { least: 2 });
  stage.target("p99, to OPA's", ratio(first, 'p99', 'opa'), 'x', { most: 0.5 });
  const flat = { least: 0.85, most: 1.15 };
  stage.target('ten times the references', ratio(first, 'perCpuSecond', 'small'), 'x', flat);

  if (rounds > 1) {
    const [refused, allowed] = [true, false].map((held) => reviews.filter(({ holder }) => Boolean(holder) === held));
    const apart = {
      refused: await loadOn(stage, large, refused, path),
      allowed: await loadOn(stage, large, allowed, path),
    };
    describe(stage, await interleave(3, apart), { refused: 'only refused', allowed: 'only allowed' });
  }

  const policies = stage.size(200, 10);
  await stage.enforce(...range(policies - 1).map(otherPolicy));
  const second = await interleave(rounds, { kubehold: await loadOn(stage, large, reviews, path), floor: loads.floor });
  describe(stage, second, { kubehold: `${policies} policies`, floor: 'floor' });
  const change = ratio(second, 'perCpuSecond', 'floor') / ratio(first, 'perCpuSecond', 'floor');
  stage.target(`${policies} policies, to one`, change, 'x', flat);

  for (const server of [large, small]) {
    assert.equal(await metric(server, 'kubehold_decisions_total{verdict="undecided"}'), 0);
    assert.ok(!server.program.output().includes('"authentic":false'), 'a review came on an outdated path');
  }
}

function otherPolicy(index) {
  const [target, others] = [index, index + 1].map((position) => OTHER_KINDS[position % OTHER_KINDS.length]);
  return deletionPolicy(`other-${index}`, { target, referencedBy: [{ ...others, paths: [`spec.field${index}`] }] });
}

/** At its best: no line for each request, and the index held in the form that it evaluates. */
async function startOpa(stage, index) {
  const { opa } = await findBinaries(OPA, process.env);
  return stage.rival('opa', opa, (port) => [
    'run',
    '--server',
    `--addr=https://127.0.0.1:${port}`,
    `--tls-cert-file=${stage.certificates}/tls.crt`,
    `--tls-private-key-file=${stage.certificates}/tls.key`,
    '--log-level=error',
    '--skip-version-check',
    '--optimize-store-for-read-speed',
    packageFile('bench/rivals/holds.rego'),
    index,
  ]);
}

/** Checks the server's answers and warms it up. Gives a function that runs one round. */
export async function loadOn(stage, server, reviews, path = async () => '/') {
  const { wrk } = await findBinaries(WRK, process.env);
  const url = async () => `https://127.0.0.1:${server.port}${await path()}`;
  const file = stage.workspace.path(`reviews-${crypto.randomUUID()}`);
  writeFileSync(file, reviews.map(({ body }) => body).join('\n'));
  const round = async () => {
    const shape = ['--threads=1', `--connections=${CONNECTIONS}`, `--duration=${stage.size(2, 1)}s`];
    const args = [...shape, `--script=${packageFile('bench/reviews.lua')}`, await url(), '--', file];
    const cpuBefore = cpuSeconds(server.program.pid);
    const output = await outputOf(run(wrk, args));
    const cpu = cpuSeconds(server.program.pid) - cpuBefore;
    const { requests, seconds, p99, errors } = JSON.parse(output.trim().split('\n').at(-1));
    assert.ok(requests > 0 && errors === 0, output);
    return { rate: requests / seconds, perCpuSecond: requests / cpu, p99 };
  };
  await checkAnswers(stage, await url(), reviews);
  if (stage.size(true, false)) await round();
  return round;
}

function describe(stage, rounds, titles) {
  for (const [name, title] of Object.entries(titles)) {
    const figure = (key) => shown(medianOf(rounds, (round) => round[name][key]));
    stage.note(`${title}: ${figure('rate')} a second, ${figure('perCpuSecond')} a CPU-second, p99 ${figure('p99')} ms`);
  }
}
