/** Beyond three slips a suggestion is more often wrong than right. */
const MAX_EDITS = 3;

/** The candidate that `name` is most likely a slip for, ignoring case. Ties go to the first in sort order. */
export function nearestName(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let nearest: string | undefined;
  let least = Math.min(MAX_EDITS, Math.floor(wanted.length / 3));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) > least) continue;
    const distance = editDistance(wanted, candidate.toLowerCase());
    if (distance < least || (distance === least && (nearest === undefined || candidate < nearest))) {
      nearest = candidate;
      least = distance;
    }
  }
  return nearest;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count as one. */
function editDistance(from: string, to: string): number {
  const cell = (row: number[], column: number): number => row[column] ?? Infinity;
  let twoBack: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const swapped = from[row - 1] === to[column - 2] && from[row - 2] === to[column - 1];
      current[column] = Math.min(
        cell(previous, column) + 1,
        cell(current, column - 1) + 1,
        cell(previous, column - 1) + (from[row - 1] === to[column - 1] ? 0 : 1),
        swapped ? cell(twoBack, column - 2) + 1 : Infinity,
      );
    }
    [twoBack, previous] = [previous, current];
  }
  return cell(previous, to.length);
}
