import {
  COMPARISONS,
  type Comparison,
  type Constant,
  type Expression,
  type Kernel,
  type Label,
  type MachineType,
  type Operation,
  type Operator,
  type Read,
  type Span,
  type Statement,
  type Type,
  type Variable,
} from './nodes';

export function constant(value: number | boolean | bigint, type?: Type): Constant {
  type ??= typeof value === 'boolean' ? 'bool' : typeof value === 'bigint' ? 'bigint' : 'number';
  return { kind: 'constant', type, value };
}

export function read(variable: Variable): Read {
  return { kind: 'read', type: variable.type, variable };
}

export function operation(operator: Operator, type: Type, ...operands: Expression[]): Operation {
  return { kind: 'operation', type, operator, operands };
}

export function convert(value: Expression, type: MachineType): Expression {
  if (value.type === type) return value;
  if (value.kind === 'operation' && value.operator === 'convert') {
    const [inner] = value.operands;
    if (inner.type === type && type === 'i32' && value.type === 'u32') return inner;
  }
  return operation('convert', type, value);
}

export function int(value: number): Constant {
  return constant(value, 'i32');
}

export function assign(span: Span, target: Variable, value: Expression): Statement {
  return { kind: 'assign', span, target, value };
}

export function when(
  span: Span,
  condition: Expression,
  then: Statement[],
  otherwise: Statement[] = [],
): Statement {
  return { kind: 'if', span, condition, then, otherwise };
}

export function isComparison(operator: Operator): operator is Comparison {
  return (COMPARISONS as readonly Operator[]).includes(operator);
}

export function isFloat(type: Type): boolean {
  return type === 'f32' || type === 'f64';
}

export function isBig(type: Type): boolean {
  return type === 'bigint' || type === 'bigI64' || type === 'bigU64';
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

export function linearLocalId({ ids, shape }: Kernel): Expression {
  return ids.local
    .map((id): Expression => read(id))
    .reduce((outer, id, d) => {
      const scaled = operation('mul', 'i32', outer, constant(shape.localRange![d], 'i32'));
      return operation('add', 'i32', scaled, id);
    });
}

/** Where each pass starts numbering what it adds, above every id that lowering hands out. */
export const FIRST_IDS = {
  shiftIds: 50_000_000,
  confineToWindows: 60_000_000,
  trackSigns: 70_000_000,
  splitAtBarriers: 100_000_000,
  expandShuffles: 200_000_000,
  expandPrints: 300_000_000,
};

/** For the last passes, since printers tell things apart by identity alone. */
export const NO_ID = -1;

export function newLabel(): Label {
  return { id: NO_ID };
}
