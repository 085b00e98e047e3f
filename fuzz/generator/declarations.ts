import { FLOAT_ARRAYS, INTEGER_ARRAYS } from '../inputs';
import { MAX_BITS, REPEAT_BITS, roundedUpdate } from './context';
import type { Context, Production, Scope, Type, Variable } from './context';
import { Expressions } from './expressions';

/** The integer member of every pair and object. The other member is real. */
export const FIELD_BITS = 31;

export function anyType({ random }: Context): Type {
  return random.chance(0.4) ? 'real' : random.pick([3, 8, 16, 24, 31, 32, 40, MAX_BITS]);
}

export function compound(shape: 'pair' | 'object', values: Expressions): string {
  const [x, k] = [values.real(), values.integer(FIELD_BITS)];
  return shape === 'pair' ? `[${x}, ${k}]` : `{ x: ${x}, k: ${k} }`;
}

export function fieldsOf(name: string, mutable: boolean): Variable[] {
  return [
    { text: `${name}.x`, type: 'real', mutable },
    { text: `${name}.k`, type: FIELD_BITS, mutable },
  ];
}

/** The names of the objects in scope, by whether their fields may be assigned. */
export function objectsIn(scope: Scope, mutable: boolean): string[] {
  return scope.variables
    .filter((each) => each.text.endsWith('.x') && each.mutable === mutable)
    .map(({ text }) => text.slice(0, -2));
}

/** One-line statements that add to the scope. */
export function declarations(context: Context, scope: Scope): Production[] {
  const { random } = context;
  const values = new Expressions(context, scope);
  const shallow = new Expressions(context, scope, 1);
  const text = context.name('v');
  const type = anyType(context);
  const declare = (line: string, ...variables: Variable[]): string => {
    scope.variables.push(...variables);
    return line;
  };
  const compoundOrCall = (shape: 'pair' | 'object'): string => {
    const helper = scope.helpers.find(({ returns }) => returns === shape);
    return helper ? helper.call(scope) : compound(shape, shallow);
  };

  function tally(): string {
    const bits = random.pick([20, 24, 32, 48]);
    const line = `let ${text} = ${shallow.integer(bits - REPEAT_BITS)};`;
    return declare(line, { text, type: bits, mutable: true, tally: true });
  }

  function destructuring(): string {
    const [x, k] = [`${text}x`, `${text}k`];
    const line = random.chance(0.5)
      ? `let [${x}, ${k}] = ${compoundOrCall('pair')};`
      : `let { x: ${x}, k: ${k} } = ${compoundOrCall('object')};`;
    const integer = { text: k, type: FIELD_BITS, mutable: true };
    return declare(line, { text: x, type: 'real', mutable: true }, integer);
  }

  function guardedRounding(): string {
    const [whole, bits] = [`${text}w`, random.pick([8, 16, 31, 40])];
    const rounding = `Math.${random.pick(['floor', 'round', 'ceil'])}(${shallow.real()})`;
    const line = `const ${whole} = ${rounding}, ${text} = ${shallow.guardedRounding(whole, bits)};`;
    return declare(line, { text, type: bits });
  }

  function plainArray(): string {
    const elements = Array.from({ length: random.between(1, 4) }, () => shallow.of(type));
    scope.lists.push({ text, type, length: elements.length, mutable: true });
    return `const ${text} = [${elements.join(', ')}];`;
  }

  function typedArray(): string {
    const [name, element] = random.pick<[string, Type]>([
      ...Object.entries(INTEGER_ARRAYS),
      ...FLOAT_ARRAYS[context.precision].map((each): [string, Type] => [each, 'real']),
    ]);
    const length = random.between(1, 5);
    const contents = random.chance(0.5)
      ? length
      : `[${Array.from({ length }, () => shallow.operand()).join(', ')}]`;
    scope.lists.push({ text, type: element, length, mutable: true, typed: true });
    return `const ${text} = new ${name}Array(${contents});`;
  }

  const changing = objectsIn(scope, true);
  // prettier-ignore
  return [
    [3, 'const', () => declare(`const ${text} = ${values.of(type)};`, { text, type })],
    [4, 'let', () => declare(`let ${text} = ${values.of(type)};`, { text, type, mutable: true })],
    [2, 'tally', tally],
    [1.5, 'rounded real under a guard', guardedRounding],
    [1, 'real that starts whole', () => declare(`let ${text} = ${random.between(0, 2)}; ${roundedUpdate(text, '+', values.real())};`, { text, type: 'real', mutable: true })],
    [1, 'object', () => declare(`const ${text} = ${compound('object', shallow)};`, ...fieldsOf(text, true))],
    [changing.length > 0 && 1, 'alias of an object', () => declare(`const ${text} = ${random.pick(changing)};`, ...fieldsOf(text, true))],
    [changing.length > 0 && 0.5, 'spread', () => declare(`const ${text} = { ...${random.pick(changing)}, k: ${shallow.integer(FIELD_BITS)} };`, ...fieldsOf(text, true))],
    [1, 'object in a variable', () => declare(`let ${text} = ${compoundOrCall('object')};`, ...fieldsOf(text, false))],
    [1, 'destructuring', destructuring],
    [1, 'plain array', plainArray],
    [1, 'local typed array', typedArray],
  ];
}
