import { EvaluationError, ParseError, TypeError as CheckError, type ParseResult } from '@marcbachmann/cel-js';
import { createEnvironment } from './functions.ts';
import { CostMeter, ExpressionError, MAX_EXPRESSION_LENGTH } from './limits.ts';
import {
  fieldsRead,
  instrument,
  listNodes,
  nestedTooDeep,
  refuseCompoundKeys,
  staticTypeOf,
  type StaticType,
} from './tree.ts';
import { toCelValue, toPlainValue } from './values.ts';

export type ResultKind = 'boolean' | 'keys' | 'string';

export interface Expression {
  /** True only if the expression provably reads nothing but `object.metadata`. */
  readonly metadataOnly: boolean;
  /** It reads nothing of the object but what is at these paths. An empty one is the whole object. */
  readonly fields: readonly (readonly string[])[];
  /** Gives JSON with null-prototype objects, or throws an ExpressionError. */
  evaluate(object: unknown): unknown;
}

const EXPECTED: Record<ResultKind, string> = {
  boolean: 'true or false',
  string: 'a string',
  keys: 'a string, a reference or a list of those',
};

/** Enough of the source to recognise the place, while a message stays on one line. */
const EXCERPT_LENGTH = 80;

let environment: ReturnType<typeof createEnvironment> | undefined;

/** Parses and type-checks CEL over the one variable `object`, or throws an ExpressionError. */
export function compileExpression(source: string, result: ResultKind): Expression {
  if (source.trim() === '') throw new ExpressionError('the expression is empty');
  if (source.length > MAX_EXPRESSION_LENGTH) {
    throw new ExpressionError(
      `the expression has ${source.length} characters and the limit is ${MAX_EXPRESSION_LENGTH}`,
    );
  }
  try {
    const program = (environment ??= createEnvironment()).parse(source);
    const nodes = listNodes(program.ast);
    refuseCompoundKeys(nodes);
    const { error } = program.check();
    if (error) throw error;
    const type = staticTypeOf(program.ast);
    if (!canFit(type, result)) {
      throw new ExpressionError(`the expression must give ${EXPECTED[result]}, but gives ${type.name}`);
    }
    const meter = new CostMeter();
    instrument(nodes, meter);
    const fields = fieldsRead(nodes);
    return {
      fields,
      metadataOnly: fields.every(([top]) => top === 'metadata'),
      evaluate(object) {
        try {
          return run(program, object, result, meter);
        } catch (failure) {
          throw explainEvaluation(failure, source);
        }
      },
    };
  } catch (failure) {
    throw explainCompilation(failure, source);
  }
}

function run(program: ParseResult, object: unknown, result: ResultKind, meter: CostMeter): unknown {
  meter.reset();
  const value = toPlainValue(program({ object: toCelValue(object, meter) }), meter);
  if (result === 'keys' || typeof value === result) return value;
  throw new ExpressionError(`the expression must give ${EXPECTED[result]}, but gave ${describeType(value)}`);
}

function describeType(value: unknown): string {
  if (value === null) return 'no value';
  if (typeof value === 'bigint') return 'a number';
  if (typeof value !== 'object') return `a ${typeof value}`;
  return Array.isArray(value) ? 'a list' : 'a map';
}

function canFit(type: StaticType | undefined, result: ResultKind): boolean {
  if (type === undefined || type.kind === 'dyn' || type.kind === 'param') return true;
  if (type.kind === 'optional') return canFit(type.valueType, result);
  if (result === 'boolean') return type.name === 'bool';
  if (result === 'string') return type.name === 'string';
  if (type.kind === 'list') return canFit(type.valueType, 'keys');
  if (type.kind === 'map') return canFit(type.keyType, 'string') && canFit(type.valueType, 'string');
  return type.name === 'string' || type.name === 'null';
}

function explainCompilation(failure: unknown, source: string): ExpressionError {
  if (failure instanceof ExpressionError) return failure;
  // The parser recurses on a run of unary operators without counting its depth.
  if (failure instanceof RangeError) return nestedTooDeep();
  if (!(failure instanceof ParseError || failure instanceof CheckError || failure instanceof EvaluationError)) {
    return new ExpressionError(oneLine(`the expression is not valid: ${String(failure)}`), { cause: failure });
  }
  if (failure.summary.includes('maxDepth')) return nestedTooDeep();
  const hint = failure.code === 'unknown_variable' ? '; the only variable is object' : '';
  return new ExpressionError(`${position(source, failure.range?.start)}${oneLine(failure.summary)}${hint}`);
}

/** Built from the error's code and the source alone: cel-js quotes values in its messages, so no `cause` is kept. */
function explainEvaluation(failure: unknown, source: string): ExpressionError {
  if (failure instanceof ExpressionError) return failure;
  if (!(failure instanceof EvaluationError)) return new ExpressionError('a function was given a value it cannot use');
  const node = failure.node;
  const excerpt = node ? oneLine(source.slice(node.start, node.end)) : '';
  const place = excerpt.length > EXCERPT_LENGTH ? `...${excerpt.slice(-EXCERPT_LENGTH)}` : excerpt;
  const cause = failure.code.includes('overload') ? 'a value has the wrong type' : failure.code.replaceAll('_', ' ');
  const hint = failure.code === 'no_such_key' ? '; use has() or .? for a field that may be missing' : '';
  return new ExpressionError(`${cause}${place === '' ? '' : ` at ${place}`}${hint}`);
}

function position(source: string, offset: number | undefined): string {
  if (offset === undefined) return '';
  const before = source.slice(0, offset);
  const column = `column ${offset - before.lastIndexOf('\n')}: `;
  return source.trimEnd().includes('\n') ? `line ${before.split('\n').length}, ${column}` : column;
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ');
}
