import type { Command } from 'commander';
import type { Syntax } from './flags.ts';
import type { Exit } from './terminal/output.ts';

/** What each file of `commands/` exports. */
export interface CommandModule {
  readonly syntax: Syntax;
  /** `words` are the arguments that are not flags. What it throws is printed, and exits 2. */
  run(flags: object, words: readonly string[], command: Command): Promise<Exit>;
}

type Entry = readonly [name: string, summary: string, load: () => Promise<CommandModule>];

/** In the order of --help. */
// prettier-ignore
export const COMMANDS: readonly Entry[] = [
  ['scan', 'Find dangling references, what is in use but unguarded, and the presets that fit; needs no Kubehold',
    () => import('./commands/scan.ts')],
  ['why', 'Show what holds an object, what it waits for, and the commands that would free it',
    () => import('./commands/why.ts')],
  ['preview', 'Show what a deletion would remove, and where it would be refused or wait; changes nothing',
    () => import('./commands/preview.ts')],
  ['graph', 'Draw the holds of a namespace or of the cluster',
    () => import('./commands/graph.ts')],
  ['queue', 'List the queued deletions: who asked, when, and what each waits for',
    () => import('./commands/queue.ts')],
  ['cancel', 'Drop a queued deletion, and keep the object',
    () => import('./commands/cancel.ts')],
  ['override', 'Delete a held object on purpose',
    () => import('./commands/override.ts')],
  ['deleted', 'List what was deleted, by whom and when, from the archive',
    () => import('./commands/deleted.ts')],
  ['restore', 'Bring a deleted object back from the archive, with what went with it',
    () => import('./commands/restore.ts')],
  ['forget', 'Drop copies from the archive',
    () => import('./commands/forget.ts')],
  ['approve', "Agree to somebody else's override",
    () => import('./commands/approve.ts')],
  ['freeze', "Trip every budget for everybody, and pause Kubehold's own deletions",
    () => import('./commands/freeze.ts')],
  ['resume', 'End a freeze, or reset a tripped budget',
    () => import('./commands/resume.ts')],
  ['stuck', 'List what is terminating, each with its cause; works without Kubehold too',
    () => import('./commands/stuck.ts')],
  ['release', 'Take one finalizer off an object, after showing what that skips',
    () => import('./commands/release.ts')],
  ['check', 'Validate policies and Usages with no cluster, and test them against files or a cluster',
    () => import('./commands/check.ts')],
  ['rbac', 'Print the least ClusterRole that Kubehold needs for these policies and Usages',
    () => import('./commands/rbac.ts')],
  ['uninstall', 'Stop Kubehold and remove its webhooks, records and finalizers; deletes nothing of yours',
    () => import('./commands/uninstall.ts')],
  ['serve', 'Run the admission webhook and the controllers',
    () => import('./commands/serve.ts')],
  ['sandbox', 'Run a throwaway local control plane with Kubehold installed; your own kubeconfig is not touched',
    () => import('./commands/sandbox.ts')],
];
