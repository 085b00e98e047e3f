import type { Expression, Operation, Variable } from '../../ir/nodes';
import { bare, type Writer } from '../writer';
import { applied, call, converted, isWide, literal } from './values';

/** Dawn's parser gives up at 128 levels, of which one operation can take several. */
const MAX_DEPTH = 12;

/** Prints expressions. It may put lines before the statement that is being printed. */
export class ExpressionPrinter {
  private held = 0;

  constructor(
    private readonly out: Writer,
    private readonly nameOf: (variable: Variable) => string,
  ) {}

  text(expression: Expression, depth = 0): string {
    if (expression.kind === 'read') return this.nameOf(expression.variable);
    if (expression.kind === 'constant') return literal(expression.value, expression.type);
    if (depth === MAX_DEPTH) return this.hold(this.text(expression));
    const { operator, operands, type } = expression;
    const fused = fusedOperands(expression);
    const texts = (fused ?? operands).map((operand) => this.text(operand, depth + 1));
    if (fused) return call('fma', ...texts);
    if (mayBeRejected(expression)) texts.push(this.hold(texts.pop()!));
    if (operator === 'convert') return converted(texts[0], operands[0].type, type);
    const reciprocal = exactReciprocal(expression);
    if (reciprocal) return applied('mul', type, texts[0], literal(reciprocal, type));
    return applied(operator, operands[0].type, ...texts);
  }

  /** Nothing in WGSL traps, so a value may be computed ahead of the test that guards it. */
  hold(text: string): string {
    this.out.line(`let held${this.held} = ${bare(text)};`);
    return `held${this.held++}`;
  }
}

/** WGSL evaluates constants as it compiles, and rejects an overflow or a zero divisor even in dead code. */
function mayBeRejected({ operator, operands }: Operation): boolean {
  const last = operands.at(-1)!;
  if (last.kind !== 'constant' || last.type === 'f32' || isWide(last.type)) return false;
  const divides = operator === 'div' || operator === 'rem';
  return (divides && last.value === 0) || operands.every(({ kind }) => kind === 'constant');
}

/** The operands of a product, and what is added to it. */
function fusedOperands({ operator, operands, type }: Operation): Expression[] | undefined {
  if (operator !== 'add' || type !== 'f32') return undefined;
  for (const [product, addend] of [operands, operands.toReversed()]) {
    if (product.kind === 'operation' && product.operator === 'mul')
      return [...product.operands, addend];
  }
}

function exactReciprocal({ operator, operands: [, divisor], type }: Operation): number | undefined {
  if (operator !== 'div' || type[0] !== 'f' || divisor.kind !== 'constant') return undefined;
  const power = Math.round(Math.log2(Math.abs(divisor.value as number)));
  const isExact = Math.abs(power) < 100 && 2 ** power === Math.abs(divisor.value as number);
  return isExact ? 1 / (divisor.value as number) : undefined;
}
