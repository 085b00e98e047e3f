/** Each statement is one line, or lines between braces, so that shrinking can drop any of them. */
import { GROUP_SIZE } from '../inputs';
import { nested, type Context, type Helper, type Production, type Scope } from './context';
import { anyType, compound, declarations, fieldsOf, objectsIn } from './declarations';
import { Expressions } from './expressions';
import { stores, storeVariable } from './stores';

export function statements(context: Context, scope: Scope, count: number): string[] {
  const known = scope.variables.length;
  const lines = Array.from({ length: count }, () => statement(context, scope)).flat();
  const shown = scope.variables
    .slice(known)
    .filter(() => scope.inKernel && context.random.chance(0.7));
  return [...lines, ...shown.map((variable) => storeVariable(context, variable))];
}

export function braces(head: string, body: readonly string[], tail = ''): string[] {
  return [`${head} {`.trim(), ...body.map((line) => `  ${line}`), `}${tail}`];
}

/** Declares a function, which may use and change whatever is in `outer`. */
export function helper(context: Context, outer: Scope): string[] {
  const { random } = context;
  const name = context.name('helper');
  const returns = random.pick<Helper['returns']>([
    anyType(context),
    anyType(context),
    'pair',
    'object',
  ]);
  const result = (scope: Scope): string => {
    const values = new Expressions(context, scope);
    return `return ${returns === 'pair' || returns === 'object' ? compound(returns, values) : values.of(returns)};`;
  };
  const scope = nested(outer, { jumps: [], returns: result, depth: 1 });
  const parameters = Array.from({ length: random.between(0, 3) }, () => parameter(context, scope));
  const body = [...statements(context, scope, random.between(0, 2)), result(scope)];
  const list = parameters.map(({ text }) => text).join(', ');
  outer.helpers.push({
    returns,
    call: (caller) => `${name}(${parameters.map(({ argument }) => argument(caller)).join(', ')})`,
  });
  return random.chance(0.5)
    ? braces(`function ${name}(${list})`, body)
    : braces(`const ${name} = (${list}) =>`, body, ';');
}

interface Parameter {
  readonly text: string;
  argument(caller: Scope): string;
}

function parameter(context: Context, scope: Scope): Parameter {
  const { random } = context;
  const text = context.name('p');
  const type = anyType(context);
  const values = (at: Scope): Expressions => new Expressions(context, { ...at, helpers: [] }, 1);

  function scalar(withDefault: boolean): Parameter {
    const fallback = withDefault ? ` = ${values(scope).of(type)}` : '';
    scope.variables.push({ text, type, mutable: true });
    return {
      text: text + fallback,
      argument: (caller) =>
        fallback && random.chance(0.5) ? 'undefined' : values(caller).of(type),
    };
  }

  function array(): Parameter {
    scope.lists.push({ text, type: 16 });
    return { text, argument: () => random.pick(['inInt8', 'inUint16', 'inInt16']) };
  }

  function object(): Parameter {
    scope.variables.push(...fieldsOf(text, true));
    const argument = (caller: Scope): string =>
      random.pick([...objectsIn(caller, true), compound('object', values(caller))]);
    return { text, argument };
  }

  function callback(): Parameter {
    scope.helpers.push({ returns: type, call: (at) => `${text}(${values(at).of(type)})` });
    const argument = (caller: Scope): string => {
      const variable = { text: context.name('a'), type };
      const inside = { ...caller, variables: [...caller.variables, variable] };
      return `(${variable.text}) => ${values(inside).of(type)}`;
    };
    return { text, argument };
  }

  return context.choose([
    [5, 'scalar parameter', () => scalar(false)],
    [1, 'default parameter', () => scalar(true)],
    [1, 'array parameter', array],
    [1, 'object parameter', object],
    [1, 'function parameter', callback],
  ]);
}

function statement(context: Context, scope: Scope): string[] {
  const lines = (productions: Production[]): Production<string[]>[] =>
    productions.map(([weight, construct, write]) => [weight, construct, () => [write()]]);
  return context.choose([
    ...lines(declarations(context, scope)),
    ...lines(changes(context, scope)),
    ...lines(scope.inKernel ? stores(context, scope) : []),
    ...(scope.depth > 0 ? controlFlow(context, scope) : []),
    ...(scope.uniform ? groupStatements(context, scope) : []),
  ]);
}

function changes(context: Context, scope: Scope): Production[] {
  const { random } = context;
  const values = new Expressions(context, scope);
  const targets = scope.variables.filter(({ mutable }) => mutable);
  const lists = scope.lists.filter(({ mutable }) => mutable);
  const replaceable = objectsIn(scope, false);

  function storeElement(): string {
    const list = context.recent(lists);
    const value = list.typed || list.type === 'real' ? values.operand() : values.of(list.type);
    return `${list.text}[${values.index(list)}] = ${value};`;
  }

  function swap(): string {
    const a = context.recent(targets);
    const b = random.pick(
      targets.filter(({ type, tally }) => type === a.type && tally === a.tally),
    );
    return `[${a.text}, ${b.text}] = [${b.text}, ${a.text}];`;
  }

  function replaceObject(): string {
    const fresh = compound('object', new Expressions(context, scope, 1));
    const choice = `${values.condition()} ? ${random.pick(replaceable)} : ${fresh}`;
    return `${random.pick(replaceable)} = ${random.pick([fresh, choice])};`;
  }

  // prettier-ignore
  return [
    [targets.length > 0 && 12, 'assignment', () => `${values.assignment(context.recent(targets))};`],
    [targets.length > 1 && 0.7, 'swap', swap],
    [lists.length > 0 && 4, 'store to a local array', storeElement],
    [replaceable.length > 0 && 3, 'object reassigned', replaceObject],
    [scope.jumps.length > 0 && 5, 'break, continue', () => `if (${values.condition()}) ${random.pick(scope.jumps)}`],
    [!!scope.returns && 1, 'early return', () => `if (${values.condition()}) ${scope.returns!(scope)}`],
  ];
}

function controlFlow(context: Context, scope: Scope): Production<string[]>[] {
  const { random } = context;
  const values = new Expressions(context, scope);
  const shallow = new Expressions(context, scope, 1);
  const body = (inner = nested(scope)): string[] =>
    statements(context, inner, random.between(1, 3));
  const [k, label] = [context.name('k_'), context.name('label')];

  function loop(head: string, counter: Scope['variables'][number], tail = ''): string[] {
    const labelled = random.chance(0.3);
    if (labelled) context.count('labelled loop');
    const own = labelled ? [`break ${label};`, `continue ${label};`] : [];
    const inner = nested(scope, { jumps: [...scope.jumps, 'break;', 'continue;', ...own] });
    inner.variables.push(counter);
    return braces(head.replace('@', labelled ? `${label}: ` : ''), body(inner), tail);
  }

  function forHead(): string {
    const [from, to] = [shallow.integer(2), shallow.integer(3)];
    return random.pick([
      `let ${k} = 0; ${k} < ${random.between(0, 6)}; ${k}++`,
      `let ${k} = ${from}; ${k} ${random.pick(['<', '<='])} ${to}; ${k} += ${random.between(1, 4)}`,
      `let ${k} = ${to}; ${k} ${random.pick(['>', '>='])} ${from}; ${k} -= ${random.between(1, 3)}`,
      `let ${k} = 1; ${k} < 16; ${k} ${random.pick(['*= 2', '<<= 1'])}`,
      `let ${k} = 16; ${k} !== 0; ${k} >>= 1`,
    ]);
  }

  function forOf(): string[] {
    const list = random.pick(scope.lists.filter(({ length }) => length !== undefined));
    return loop(`@for (const ${k} of ${list.text})`, { text: k, type: list.type });
  }

  function cases(): string[] {
    const tests = [...new Set([0, 1, 2].map(() => `case ${random.between(-1, 3)}:`))];
    if (random.chance(0.7)) tests.splice(random.between(0, tests.length), 0, 'default:');
    const arms = tests.flatMap((test) => {
      const inner = nested(scope, { jumps: [...scope.jumps, 'break;'] });
      return braces(test, [
        ...statements(context, inner, 1),
        ...(random.chance(0.7) ? ['break;'] : []),
      ]);
    });
    return braces(`switch (${values.integer(2)})`, arms);
  }

  const counter = { text: k, type: 5 };
  // prettier-ignore
  return [
    [3, 'if', () => braces(`if (${values.condition()})`, body())],
    [2, 'if else', () => [...braces(`if (${values.condition()})`, body()), ...braces('else', body())]],
    [4, 'for', () => loop(`@for (${forHead()})`, counter)],
    [1, 'while', () => loop(`let ${k} = 0; @while (${k}++ < 5 && ${shallow.condition()})`, counter)],
    [1, 'do while', () => loop(`let ${k} = 0; @do`, counter, ` while (++${k} < 4 && ${shallow.condition()});`)],
    [1, 'for of', forOf],
    [1, 'switch', cases],
    [0.7, 'labelled block', () => braces(`${label}:`, body(nested(scope, { jumps: [...scope.jumps, `break ${label};`] })))],
    [scope.inKernel && scope.depth > 2 && 2, 'closure', () => helper(context, scope)],
  ];
}

function groupStatements(context: Context, scope: Scope): Production<string[]>[] {
  const { random } = context;
  const k = context.name('u');
  const barrier = 'item.barrier();';
  const bound = (): string => random.pick(['2', '(k3 & 3)', '(item.groupId(0) & 3)']);

  function exchange(): string[] {
    const value = new Expressions(context, scope).integer();
    const neighbour = `(item.localId(0) + ${random.between(1, GROUP_SIZE)}) % ${GROUP_SIZE}`;
    scope.variables.push({ text: k, type: 31 });
    return [
      `tile[item.localId(0)] = ${value}; ${barrier} const ${k} = tile[${neighbour}]; ${barrier}`,
    ];
  }

  function together(head: string, exits: readonly string[]): string[] {
    const inner = nested(scope, { uniform: true });
    if (exits.length > 0) inner.variables.push({ text: k, type: 2 });
    const part = (): string[] => statements(context, inner, random.between(1, 2));
    const leave = exits
      .filter(() => random.chance(0.3))
      .map((exit) => `if (${k} === ${bound()}) ${exit}`);
    return braces(head, [...part(), ...leave, barrier, ...part()]);
  }

  const deep = scope.depth > 0 && 1;
  // prettier-ignore
  return [
    [3, 'barrier', () => [barrier]],
    [5, 'exchange through local memory', exchange],
    [deep && 4, 'loop with a barrier', () => together(`for (let ${k} = 0; ${k} <= ${bound()}; ${k}++)`, ['break;', 'continue;', 'return;'])],
    [deep && 2, 'branch with a barrier', () => together(`if (${bound()} > 0)`, [])],
  ];
}
