import { InvalidArgumentError, Option } from 'commander';
import { formatDuration } from '../../api/duration.ts';
import { readDeletions, type Deleted, type Deletions } from '../../archive/deletions.ts';
import type { Entry } from '../../archive/format.ts';
import { ArchiveSecrets } from '../../archive/secrets.ts';
import { hasCode } from '../../kube/errors.ts';
import { nearestName } from '../../kube/nearest-name.ts';
import { describeObject, groupOf, kindKey } from '../../kube/objects.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import { allNamespacesOption, durationValue, type ClusterFlags } from '../flags.ts';
import { partsOf, resolveType } from './lookup.ts';
import { describeScope, type Session } from './session.ts';

export interface FilterFlags extends ClusterFlags {
  /** In milliseconds. */
  readonly since?: number;
  readonly by?: string;
  readonly uid?: string;
}

/** The archive, and what the arguments and flags choose from it. */
export interface ArchiveSearch {
  readonly deletions: Deletions;
  /** The newest first. */
  readonly matching: readonly Deleted[];
  /** Whether a name, `--since`, `--by` or `--uid` chooses, and not just a type or a namespace. */
  readonly isSpecific: boolean;
  /** Set if the arguments name an object, and not just a type. */
  readonly name: string | undefined;
  readonly matches: (copy: Pick<Deleted, 'entry' | 'stored'>) => boolean;
  /** For when nothing matches. */
  readonly nothingFound: () => string;
}

export function filterOptions(): Option[] {
  const notEmpty = (text: string): string => {
    if (text) return text;
    throw new InvalidArgumentError('It may not be empty.');
  };
  return [
    new Option('--since <duration>', 'only what was deleted within this time, such as 1h').argParser(durationValue),
    new Option('--by <user>', 'only what this user deleted').argParser(notEmpty),
    new Option('--uid <uid>', 'only the object with this UID, or with one that begins so').argParser(notEmpty),
    allNamespacesOption(),
  ];
}

export function archiveOf({ client, examiner }: Session): ArchiveSecrets {
  return new ArchiveSecrets(client, examiner.snapshot.ownNamespace);
}

/** What is damaged, and what could not be checked against the cluster, goes into the session's caveats. */
async function readArchive(session: Session): Promise<Deletions> {
  const secrets = archiveOf(session);
  const { namespace } = secrets;
  const deletions = await readDeletions(secrets).catch((cause: unknown) => {
    if (!hasCode(cause, 403)) throw cause;
    throw new Error(`the archive is for administrators: you may not list the Secrets in ${namespace}`, { cause });
  });
  const { warnings, notChecked } = session.caveats;
  for (const { name, problem } of deletions.unreadable)
    warnings.add(`Secret ${namespace}/${name} was passed over: ${problem}.`);
  for (const cause of deletions.unchecked) notChecked.add(`whether they really went, for ${cause}`);
  if (deletions.stored.length === 0 && session.rules.ofType('archive').length === 0) {
    warnings.add('no ArchivePolicy was found, and without one no copies are kept. The preset undo has one.');
  }
  return deletions;
}

export async function searchArchive(
  session: Session,
  words: readonly string[],
  flags: FilterFlags,
): Promise<ArchiveSearch> {
  const deletions = await readArchive(session);
  const [type, name, ...surplus] = partsOf(words);
  if (type === '' || name === '' || surplus.length > 0) {
    throw new Error('name an object as TYPE/NAME or TYPE NAME, such as configmap/prices; give its namespace with -n');
  }
  const entries = deletions.stored.flatMap(({ index }) => index.entries);
  const kind = type === undefined ? undefined : await kindNamed(session, type, entries);
  const { scope } = session;
  const { since, by, uid = '' } = flags;
  const earliest = since === undefined ? -Infinity : Date.now() - since;
  // A cluster-scoped type is in no namespace, so asking for it lifts the scope, as it does in kubectl.
  const isInScope = (entry: Entry): boolean =>
    !scope ||
    (entry.namespace
      ? entry.namespace === scope
      : Boolean(kind) || (kindKey(entry) === kindKey(NAMESPACES) && entry.name === scope));
  const matches: ArchiveSearch['matches'] = ({ entry, stored: { index } }) =>
    (!kind || kindKey(entry) === kind) &&
    (!name || entry.name === name) &&
    isInScope(entry) &&
    entry.uid.startsWith(uid) &&
    (by === undefined || index.by === by) &&
    Date.parse(index.at) >= earliest;

  const hint = (ofKind: readonly Entry[]): string => {
    const elsewhere = ofKind.find((entry) => entry.name === name && !isInScope(entry));
    if (elsewhere) return `; did you mean ${describeObject(elsewhere)}?`;
    const names = ofKind.filter(isInScope).map((entry) => entry.name);
    const nearest = name && !names.includes(name) && nearestName(name, names);
    if (nearest) return `; did you mean ${nearest}?`;
    return kind || deletions.all.every(({ entry }) => isInScope(entry)) ? '.' : '; -A looks in the whole cluster.';
  };
  const nothingFound = (): string => {
    const ofKind = deletions.all.map(({ entry }) => entry).filter((entry) => kindKey(entry) === kind);
    const phrases = [
      'The archive has no deletion',
      type && `of ${partsOf(words).join('/')}`,
      ofKind.every((entry) => entry.namespace) && describeScope(scope),
      by && `by ${by}`,
      since !== undefined && `in the last ${formatDuration(since)}`,
      uid && `with the UID ${uid}`,
    ];
    return phrases.filter(Boolean).join(' ') + hint(ofKind);
  };
  const isSpecific = Boolean(name || by || uid) || since !== undefined;
  return { deletions, matching: deletions.all.filter(matches), isSpecific, name, matches, nothingFound };
}

/** As `kindKey`. The cluster no longer knows the type of a deleted CRD's objects, but their copies do. */
async function kindNamed(session: Session, type: string, entries: readonly Entry[]): Promise<string> {
  try {
    return kindKey(await resolveType(session, type));
  } catch (error) {
    const [name = '', ...qualifiers] = type.toLowerCase().split('.');
    const archived = entries.find(
      (entry) =>
        [entry.plural, entry.kind.toLowerCase()].includes(name) &&
        (qualifiers.length === 0 || qualifiers.join('.') === groupOf(entry.apiVersion)),
    );
    if (!archived) throw error;
    return kindKey(archived);
  }
}
