import assert from 'node:assert/strict';
import { kubehold } from '../../test/support/cli.ts';
import { until } from '../../test/support/until.ts';
import { gadget, widget } from '../../test/support/widgets.ts';
import { interleave, medianOf, millisecondsOf, shown } from '../measure.ts';
import { gadgetsHoldWidgets } from '../stage.ts';

/** From the start of the process to the time on its `ready` line, with the certificates that it manages itself. */
export async function start(stage) {
  const { cluster } = stage;
  const readyAfter = async (began, server) => {
    const line = await until(() => server.logs.find(({ msg, time }) => msg === 'ready' && Date.parse(time) > began));
    return Date.parse(line.time) - began;
  };
  const first = Date.now();
  const server = await cluster.serve();
  stage.atEnd(() => server.stop());
  stage.note(`the very first start, which makes keys and certificates: ${shown(await readyAfter(first, server))} ms`);

  const namespace = await cluster.namespace();
  await stage.createAll([widget(namespace, 'held'), gadget(namespace, 'holder', ['held'])]);
  await stage.enforce(gadgetsHoldWidgets());
  const rounds = await interleave(stage.size(5, 1), {
    async ready() {
      await server.stop();
      const began = Date.now();
      await server.restart();
      await stage.expectDelete(widget(namespace, 'held'), 409);
      return readyAfter(began, server);
    },
  });
  const helps = await interleave(stage.size(9, 1), {
    help: () => millisecondsOf(async () => assert.match((await kubehold(['--help'])).stdout, /^Usage: kubehold/)),
  });
  stage.target(
    'start to ready',
    medianOf(rounds, ({ ready }) => ready),
    ' ms',
    { most: 1500 },
  );
  stage.target(
    'kubehold --help',
    medianOf(helps, ({ help }) => help),
    ' ms',
    { most: 300 },
  );
}
