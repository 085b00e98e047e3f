/** f32 operations that one of the GPU's own instructions does. */
import type { Expression, Operation, Operator } from '../ir/nodes';
import { C_TYPES } from './c-dialect';

export interface Intrinsic {
  readonly name: string;
  readonly definition: string;
  readonly operands: readonly Expression[];
}

/** Statements that leave the PTX instruction's result in `r`. */
function ptx(instruction: string, ...operands: string[]): string {
  const slots = operands.map((_, k) => `%${k + 1}`).join(', ');
  const inputs = operands.map((operand) => `"f"(${operand})`).join(', ');
  return `float r; asm("${instruction}.f32 %0, ${slots};" : "=f"(r) : ${inputs});`;
}

const APPROXIMATIONS: Partial<Record<Operator | 'divideByRoot' | 'divideByConstant', string>> = {
  div: `${ptx('rcp.approx.ftz', 'b')} return a * r;`,
  divideByConstant: 'return a * (1 / b);',
  divideByRoot: `${ptx('rsqrt.approx.ftz', 'b')} return a * r;`,
  sqrt: `${ptx('sqrt.approx.ftz', 'a')} return r;`,
  exp: `${ptx('ex2.approx.ftz', 'a * 1.44269504f')} return r;`,
  log2: `${ptx('lg2.approx.ftz', 'a')} return r;`,
  log: `${ptx('lg2.approx.ftz', 'a')} return r * 0.693147181f;`,
  log10: `${ptx('lg2.approx.ftz', 'a')} return r * 0.301029996f;`,
  sin: `${ptx('sin.approx.ftz', 'a')} return r;`,
  cos: `${ptx('cos.approx.ftz', 'a')} return r;`,
};

export function cudaMath(operation: Operation, fastMath: boolean): Intrinsic | undefined {
  if (operation.type !== 'f32' || !fastMath) return undefined;
  let { operands } = operation;
  let key: keyof typeof APPROXIMATIONS = operation.operator;
  const [dividend, divisor] = operands;
  if (key === 'div' && divisor.kind === 'constant') key = 'divideByConstant';
  if (key === 'div' && divisor.kind === 'operation' && divisor.operator === 'sqrt') {
    key = 'divideByRoot';
    operands = [dividend, divisor.operands[0]];
  }
  const body = APPROXIMATIONS[key];
  if (!body) return undefined;
  const name = `fast_${key}`;
  const parameters = operands.map((_, k) => `${C_TYPES.f32} ${'ab'[k]}`).join(', ');
  return { name, operands, definition: `float ${name}(${parameters}) { ${body} }` };
}
