import { formatDuration } from '../../api/duration.ts';
import { withDescendants, type Deleted } from '../../archive/deletions.ts';
import { describeObject } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import { clusterOptions, objectArguments, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { filterOptions, searchArchive, type FilterFlags } from '../session/archive.ts';
import { openSession } from '../session/session.ts';
import { tableLines } from '../terminal/layout.ts';
import { reference } from '../terminal/names.ts';
import { printAnswer, type Exit } from '../terminal/output.ts';

/** As many characters of a UID as tell deletions of one name apart. */
const SHORT_UID = 8;

export const syntax: Syntax = {
  arguments: objectArguments('[type/name]'),
  options: [...filterOptions(), ...clusterOptions(), outputOption()],
  examples: ['kubectl hold deleted -A --since 1h', 'kubectl hold deleted configmap/prices -n shop'],
};

export async function run(flags: FilterFlags & OutputFlags, words: readonly string[]): Promise<Exit> {
  const session = await openSession(flags);
  const search = await searchArchive(session, words, flags);
  const matching = new Set(search.matching);
  const rows = [...matching].filter(({ parent }) => !parent || !matching.has(parent));
  const data = { deletions: flags.output ? rows.map(deletionData) : [] };
  const text = rows.length === 0 ? [search.nothingFound()] : flags.output ? [] : deletedTable(rows);
  return printAnswer(flags, session.caveats, { data, text });
}

function deletedTable(rows: readonly Deleted[]): string[] {
  const now = Date.now();
  return tableLines(
    ['OBJECT', 'UID', 'DELETED', 'BY', 'STATE', 'WITH'],
    rows.map(({ entry, stored, state, parent, children }) => {
      const others = withDescendants(children).size;
      const company = [
        ...(parent ? [describeObject(parent.entry)] : []),
        ...(others > 0 ? [counted(others, 'object')] : []),
      ];
      const age = `${formatDuration(now - Date.parse(stored.index.at))} ago`;
      return [describeObject(entry), entry.uid.slice(0, SHORT_UID), age, stored.index.by, state, company.join(', ')];
    }),
  );
}

function deletionData({ entry, stored, state, parent, children }: Deleted): object {
  const { at, by, expires, contents, pending } = stored.index;
  return {
    object: reference(entry),
    uid: entry.uid,
    deletedAt: at,
    deletedBy: by,
    deletedWith: parent ? reference(parent.entry) : null,
    state,
    expires: pending ? null : expires,
    secret: stored.name,
    contents: [...withDescendants(children)].map((each) => reference(each.entry)),
    notCopied: contents?.missed ?? [],
  };
}
