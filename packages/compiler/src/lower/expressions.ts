import type * as ast from 'acorn';
import { constant } from '../ir/build';
import { bindPattern, readName } from './bindings';
import { callValue } from './calls';
import { ResultCell, keep, newList, newRecord } from './cells';
import { lowerBranch, lowerPlainCondition } from './conditions';
import type { Lowering } from './context';
import { constantKey, elementsOf, entriesOf, readMember, writeMember } from './members';
import { binary, not, refuseTest, toCondition, toNumeric, typeName, unary } from './operators';
import { refuseSyntax } from './unsupported';
import { NULL, scalar, UNDEFINED, type Value } from './values';

export function lowerExpression(lowering: Lowering, node: ast.AnyNode): Value {
  return lowering.at(node, () => lowerNode(lowering, node));
}

/** Lowers an expression whose value is not used, where `a && b` and `a ? b : c` are just branches. */
export function lowerEffect(lowering: Lowering, node: ast.Expression): void {
  if (!lowering.builder.reachable || isCoverageCounter(node)) return;
  const effectOf = (part: ast.Expression) => (): void => lowerEffect(lowering, part);
  lowering.at(node, () => {
    if (node.type === 'SequenceExpression') {
      for (const part of node.expressions) lowerEffect(lowering, part);
    } else if (node.type === 'ConditionalExpression') {
      lowerBranch(lowering, node.test, effectOf(node.consequent), effectOf(node.alternate));
    } else if (node.type === 'LogicalExpression' && node.operator !== '??') {
      const right = effectOf(node.right);
      if (node.operator === '&&') lowerBranch(lowering, node.left, right);
      else lowerBranch(lowering, node.left, () => {}, right);
    } else if (node.type === 'UpdateExpression') {
      lowerUpdate(lowering, { ...node, prefix: true });
    } else {
      lowerNode(lowering, node);
    }
  });
}

/** The object and key of `object[key]`. */
export function lowerReference(lowering: Lowering, node: ast.MemberExpression): Value[] {
  const object = lowerExpression(lowering, node.object);
  if (cutsChainShort(node, object)) return [object, UNDEFINED];
  return inOrder(lowering, [() => object, () => lowerKey(lowering, node.property, node.computed)]);
}

/** The value of the rest of an optional chain, once a `?.` in it has met null or undefined. */
const CUT_SHORT: Value = { ...UNDEFINED };

function cutsChainShort({ optional }: { optional: boolean }, value: Value): boolean {
  return value === CUT_SHORT || (optional && value.kind === 'absent' && value.is !== 'unknown');
}

export function lowerKey(lowering: Lowering, key: ast.AnyNode, computed: boolean): Value {
  return key.type === 'Identifier' && !computed
    ? { kind: 'text', text: key.name }
    : lowerExpression(lowering, key);
}

/** Istanbul's `cov_x().s[12]++`. */
function isCoverageCounter(node: ast.AnyNode): boolean {
  if (node.type !== 'UpdateExpression') return false;
  let root: ast.AnyNode = node.argument;
  while (root.type === 'MemberExpression') root = root.object;
  return (
    root.type === 'CallExpression' &&
    root.callee.type === 'Identifier' &&
    /^cov_[a-z0-9]+$/.test(root.callee.name) &&
    root.arguments.length === 0
  );
}

function lowerNode(lowering: Lowering, node: ast.AnyNode): Value {
  const later = (part: ast.AnyNode) => (): Value => lowerExpression(lowering, part);
  switch (node.type) {
    case 'Literal':
      return lowerLiteral(lowering, node);
    case 'TemplateLiteral':
      if (node.expressions.length > 0) return refuseSyntax(lowering, node);
      return { kind: 'text', text: node.quasis[0].value.cooked! };
    case 'Identifier':
      return readName(lowering, node);
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return { kind: 'closure', node, frame: lowering.frame };
    case 'ArrayExpression':
      if (node.elements.includes(null)) {
        lowering.refuse('An array in a kernel cannot have holes.', 'Write a value in each place.');
      }
      return newList(lowering, lowerArguments(lowering, node.elements as ast.AnyNode[]));
    case 'ObjectExpression':
      return lowerObject(lowering, node);
    case 'MemberExpression': {
      const [object, key] = lowerReference(lowering, node);
      return cutsChainShort(node, object) ? CUT_SHORT : readMember(lowering, object, key);
    }
    case 'ChainExpression': {
      const value = lowerExpression(lowering, node.expression);
      return value === CUT_SHORT ? UNDEFINED : value;
    }
    case 'UnaryExpression':
      if (node.operator === 'typeof') {
        return { kind: 'text', text: typeName(lowering, lowerExpression(lowering, node.argument)) };
      }
      if (node.operator !== 'void') {
        return scalar(unary(lowering, node.operator, lowerExpression(lowering, node.argument)));
      }
      lowerEffect(lowering, node.argument);
      return UNDEFINED;
    case 'BinaryExpression': {
      const [left, right] = inOrder(lowering, [later(node.left), later(node.right)]);
      return scalar(binary(lowering, node.operator, left, right));
    }
    case 'LogicalExpression':
      return lowerLogical(lowering, node.operator, later(node.left), later(node.right));
    case 'ConditionalExpression':
      return lowerConditional(lowering, node);
    case 'SequenceExpression':
      for (const part of node.expressions.slice(0, -1)) lowerEffect(lowering, part);
      return lowerExpression(lowering, node.expressions.at(-1)!);
    case 'AssignmentExpression':
      return lowerAssignment(lowering, node);
    case 'UpdateExpression':
      return lowerUpdate(lowering, node);
    case 'CallExpression': {
      const callee = lowerExpression(lowering, node.callee);
      if (cutsChainShort(node, callee)) return CUT_SHORT;
      if (callee.kind === 'builtin' && callee.lowerCall) return callee.lowerCall(node);
      return callValue(lowering, callee, lowerArguments(lowering, node.arguments));
    }
    case 'NewExpression': {
      const callee = lowerExpression(lowering, node.callee);
      if (callee.kind !== 'builtin' || !callee.construct) return refuseSyntax(lowering, node);
      return callee.construct(lowerArguments(lowering, node.arguments));
    }
    default:
      return refuseSyntax(lowering, node);
  }
}

/** Lowers operands left to right, so that no side effect changes an earlier one's value. */
function inOrder(lowering: Lowering, operands: readonly (() => Value)[]): Value[] {
  const { builder } = lowering;
  const lowered = operands.map((lower) => ({ value: lower(), mark: builder.mark() }));
  // From the last, because holding a value inserts a statement at its mark.
  return lowered
    .reverse()
    .map(({ value, mark }) => {
      const exposed = value.kind === 'scalar' || (value.kind === 'record' && value.overwritable);
      return exposed && builder.mutatedSince(mark) ? keep(lowering, value, 't', mark) : value;
    })
    .reverse();
}

function lowerLiteral(lowering: Lowering, node: ast.Literal): Value {
  const { value } = node;
  if (typeof value === 'string') return { kind: 'text', text: value };
  if (node.regex || value === undefined) return refuseSyntax(lowering, node);
  if (value === null) return NULL;
  return scalar(constant(value as number | boolean | bigint));
}

function lowerArguments(lowering: Lowering, nodes: readonly ast.AnyNode[]): Value[] {
  const operands = nodes.map((node) => (): Value => {
    if (node.type !== 'SpreadElement') return lowerExpression(lowering, node);
    return newList(lowering, elementsOf(lowering, lowerExpression(lowering, node.argument)));
  });
  return inOrder(lowering, operands).flatMap((value, k) =>
    nodes[k].type === 'SpreadElement' ? elementsOf(lowering, value) : [value],
  );
}

function lowerObject(lowering: Lowering, node: ast.ObjectExpression): Value {
  const entries: [string, Value][] = [];
  const add = (key: string, value: Value): void => {
    entries.push([
      key,
      value.kind === 'record' && value.fresh ? value : keep(lowering, value, key),
    ]);
  };
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      const spread = entriesOf(lowering, lowerExpression(lowering, property.argument));
      for (const [key, value] of spread) add(key, value);
      continue;
    }
    const key = constantKey(lowerKey(lowering, property.key, property.computed));
    if (key === undefined || key === '__proto__' || property.kind !== 'init') {
      lowering.refuse('An object in a kernel needs plain, fixed keys.', 'Write `{ name: value }`.');
    }
    add(key, lowerExpression(lowering, property.value));
  }
  return newRecord(lowering, false, entries);
}

function lowerLogical(
  lowering: Lowering,
  operator: string,
  lowerLeft: () => Value,
  lowerRight: () => Value,
): Value {
  const left = keep(lowering, lowerLeft());
  if (operator === '??') {
    if (left.kind !== 'absent') return left;
    if (left.is !== 'unknown') return lowerRight();
    refuseTest(lowering, '`??`', left);
  }
  const truthy = toCondition(lowering, left);
  const takesRight = operator === '&&' ? truthy : not(truthy);
  if (takesRight.kind === 'constant') return takesRight.value ? lowerRight() : left;
  const result = new ResultCell(lowering, `The result of ${operator}`);
  lowering.builder.branch(
    takesRight,
    () => result.assign(lowerRight()),
    () => result.assign(left),
  );
  return result.close();
}

function lowerConditional(lowering: Lowering, node: ast.ConditionalExpression): Value {
  const known = lowerPlainCondition(lowering, node.test);
  if (known?.kind === 'constant') {
    return lowerExpression(lowering, known.value ? node.consequent : node.alternate);
  }
  const result = new ResultCell(lowering, 'The result of ?:');
  const [then, otherwise] = [node.consequent, node.alternate].map(
    (arm) => (): void => result.assign(lowerExpression(lowering, arm)),
  );
  if (known) lowering.builder.branch(known, then, otherwise);
  else lowerBranch(lowering, node.test, then, otherwise);
  return result.close();
}

/** Something assignable, whose object and key have been evaluated once. */
interface Place {
  read(): Value;
  /** Returns the value of the assignment expression. */
  write(value: Value): Value;
}

function lowerPlace(lowering: Lowering, node: ast.Pattern): Place {
  if (node.type !== 'MemberExpression') {
    return {
      read: () => lowerExpression(lowering, node),
      write: (value) => {
        if (node.type !== 'Identifier') value = keep(lowering, value);
        bindPattern(lowering, node, value, 'assign');
        return node.type === 'Identifier' ? readName(lowering, node) : value;
      },
    };
  }
  const [object, changingKey] = lowerReference(lowering, node);
  const key = keep(lowering, changingKey);
  const overwrites = object.kind === 'record' ? object.overwrites : undefined;
  return {
    read: () => lowering.at(node, () => readMember(lowering, object, key)),
    write: (value) => {
      if (object.kind === 'record' && object.overwrites !== overwrites) {
        lowering.refuse(
          'This assigns to a field of an object while replacing that object.',
          'Use two statements.',
        );
      }
      const held = keep(lowering, value);
      lowering.at(node, () => writeMember(lowering, object, key, held));
      return held;
    },
  };
}

function lowerAssignment(lowering: Lowering, node: ast.AssignmentExpression): Value {
  const place = lowerPlace(lowering, node.left);
  const lowerRight = (): Value => lowerExpression(lowering, node.right);
  const operator = node.operator.slice(0, -1);
  if (operator === '') return place.write(lowerRight());
  if (operator === '&&' || operator === '||' || operator === '??') {
    return lowerLogical(lowering, operator, place.read, () => place.write(lowerRight()));
  }
  const [left, right] = inOrder(lowering, [place.read, lowerRight]);
  return place.write(scalar(binary(lowering, operator, left, right)));
}

function lowerUpdate(lowering: Lowering, node: ast.UpdateExpression): Value {
  const place = lowerPlace(lowering, node.argument as ast.Pattern);
  let before = toNumeric(lowering, place.read());
  if (!node.prefix) before = lowering.builder.hold(before);
  const one = scalar(constant(before.type === 'bigint' ? 1n : 1));
  const after = place.write(scalar(binary(lowering, node.operator[0], scalar(before), one)));
  return node.prefix ? after : scalar(before);
}
