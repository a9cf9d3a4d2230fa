import fc from 'fast-check';

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

function withValue(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  if (typeof value !== 'object' || value === null) return value;
  const child = withValue(value[key], rest, replacement);
  return Array.isArray(value) ? Object.assign([...value], { [key]: child }) : { ...value, [key]: child };
}

/** The JSON of a sound value, as bytes, with fields dropped or replaced, or with bytes spliced in. */
export function damaged(sound) {
  const awkward = fc.constantFrom(
    undefined,
    null,
    '',
    0,
    -1,
    1e308,
    true,
    [],
    {},
    [null],
    '__proto__',
    '../..',
    '\u0000\n',
  );
  const edit = fc.tuple(fc.constantFrom(...pathsIn(sound)), fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })));
  const edited = fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      Buffer.from(JSON.stringify(edits.reduce((value, [path, other]) => withValue(value, path, other), sound))),
    );
  const bytes = Buffer.from(JSON.stringify(sound));
  const spliced = fc
    .tuple(fc.nat(bytes.length), fc.nat(8), fc.uint8Array({ maxLength: 4 }))
    .map(([at, cut, inserted]) => Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + cut)]));
  return fc.oneof({ weight: 3, arbitrary: edited }, { weight: 1, arbitrary: spliced });
}
