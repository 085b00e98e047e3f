/** Finds the arrays of which each work-item touches only one element, and no other item's. */
import type { Image } from '../image';
import type { ArrayVariable, Expression, Input, Statement, Type, Variable } from '../ir/nodes';
import { countAssignments, forEachStatement, someStatement } from '../ir/walk';
import type { Scalar } from '../template';
import { machineCodeOf } from './machine-code';

/** Anything else lets items see each other, or ends one early. */
const INDEPENDENT: readonly Statement['kind'][] = [
  'assign',
  'load',
  'store',
  'if',
  'block',
  'loop',
  'break',
];

const INTEGER_LIMITS: Partial<Record<Type, readonly [number, number]>> = {
  i32: [-(2 ** 31), 2 ** 31 - 1],
  u32: [0, 2 ** 32 - 1],
  i64: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
};

/** A constant, and then a factor for each global id. */
type Linear = readonly number[];

/**
 * For each such array, a text that two launches over this range have in common if the same items
 * touch the same elements. Undefined for a kernel that cannot be fused at all.
 */
export function ownElements(
  image: Image,
  range: readonly number[],
  valueOf: (input: Input) => Scalar,
): Map<ArrayVariable, string | undefined> | undefined {
  const kernel = machineCodeOf(image)?.kernel;
  if (!kernel || kernel.shape.localRange || kernel.reductions.length > 0) return undefined;
  if (image.parameters.some(({ kind }) => kind !== 'array' && kind !== 'input')) return undefined;
  if (someStatement(kernel.body, ({ kind }) => !INDEPENDENT.includes(kind))) return undefined;

  const zeros = range.map(() => 0);
  const known = new Map<Variable, Linear | undefined>(
    kernel.ids.global.map((id, d) => [id, [0, ...zeros.with(d, range[d] > 1 ? 1 : 0)]]),
  );
  for (const input of kernel.inputs) known.set(input, [Number(valueOf(input.input!)), ...zeros]);

  function linear(expression: Expression): Linear | undefined {
    const form =
      expression.kind === 'constant'
        ? [Number(expression.value), ...zeros]
        : expression.kind === 'read'
          ? known.get(expression.variable)
          : combine(expression.operator, expression.operands.map(linear));
    return form && fits(form, expression.type, range) ? form : undefined;
  }

  const assignments = countAssignments(kernel.body);
  const elements = new Map<ArrayVariable, string | undefined>();
  forEachStatement(kernel.body, (statement) => {
    if (statement.kind === 'assign' && assignments.get(statement.target) === 1) {
      known.set(statement.target, linear(statement.value));
    }
    if (statement.kind !== 'load' && statement.kind !== 'store') return;
    const { array, index } = statement;
    const form = linear(index);
    const text = form && isOneToOne(form, range) ? form.join() : undefined;
    elements.set(array, !elements.has(array) || elements.get(array) === text ? text : undefined);
  });
  return elements;
}

function combine(operator: string, operands: (Linear | undefined)[]): Linear | undefined {
  if (operands.includes(undefined)) return undefined;
  const [a, b] = operands as Linear[];
  if (operator === 'convert') return a;
  if (operator === 'add') return a.map((term, k) => term + b[k]);
  if (operator === 'sub') return a.map((term, k) => term - b[k]);
  if (operator !== 'mul') return undefined;
  const [factor, other] = isConstant(a) ? [a, b] : [b, a];
  return isConstant(factor) ? other.map((term) => term * factor[0]) : undefined;
}

function isConstant(form: Linear): boolean {
  return form.every((term, k) => k === 0 || term === 0);
}

/** Whether no item's value wraps or rounds in this type. */
function fits([constant, ...factors]: Linear, type: Type, range: readonly number[]): boolean {
  const limits = INTEGER_LIMITS[type];
  const reaches = factors.map((factor, d) => factor * (range[d] - 1));
  const extreme = (pick: (a: number, b: number) => number): number =>
    reaches.reduce((sum, reach) => sum + pick(reach, 0), constant);
  return !!limits && extreme(Math.min) >= limits[0] && extreme(Math.max) <= limits[1];
}

/** Each dimension must step over all that the finer ones cover. */
function isOneToOne([, ...factors]: Linear, range: readonly number[]): boolean {
  const steps = factors
    .map((factor, d) => ({ step: Math.abs(factor), size: range[d] }))
    .filter(({ size }) => size > 1)
    .sort((a, b) => a.step - b.step);
  let covered = 0;
  return steps.every(({ step, size }) => {
    const clear = step > covered;
    covered += step * (size - 1);
    return clear;
  });
}
