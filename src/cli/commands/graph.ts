import { allNamespacesOption, clusterOptions, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { HoldGraph } from '../session/hold-graph.ts';
import { requireNamespace } from '../session/lookup.ts';
import { describeScope, openSession } from '../session/session.ts';
import { dotLines, mermaidLines } from '../terminal/diagrams.ts';
import { forestLines, graphData } from '../terminal/hold-report.ts';
import { caveatLines, exitFor, print, printAnswer, type Exit } from '../terminal/output.ts';
import { withProgress } from '../terminal/progress.ts';

export const syntax: Syntax = {
  options: [allNamespacesOption(), ...clusterOptions(), outputOption('mermaid', 'dot')],
  examples: ['kubectl hold graph -n shop', 'kubectl hold graph -A -o mermaid'],
};

export async function run(flags: OutputFlags): Promise<Exit> {
  const session = await openSession(flags);
  const { examiner, caveats, scope } = session;
  const holds = await withProgress(() => 'Reading the guarded objects', HoldGraph.within(examiner, scope));
  if (holds.nodes().length === 0) await requireNamespace(session, scope);
  if (flags.output === 'mermaid' || flags.output === 'dot') {
    print(flags.output === 'dot' ? dotLines(holds) : mermaidLines(holds));
    print(caveatLines(caveats), process.stderr);
    return exitFor(false, caveats);
  }
  const trees = forestLines(holds);
  const none = caveats.notChecked.size > 0 ? 'Cannot tell whether anything is held' : 'Nothing is held';
  const text = trees.length > 0 ? trees : [`${none} ${describeScope(scope)}.`];
  return printAnswer(flags, caveats, { data: { holds: graphData(holds) }, text });
}
