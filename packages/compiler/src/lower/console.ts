import type { AnyNode, CallExpression } from 'acorn';
import type { Expression, LogArgument } from '../ir/nodes';
import { LIMITS } from '../limits';
import type { Lowering } from './context';
import { lowerExpression } from './expressions';
import { elementsOf, entriesOf, isList } from './members';
import { describe, UNDEFINED, type Builtin, type Value } from './values';

/** Checked each time, because test runners replace the console and its methods. */
export function consoleBuiltin(lowering: Lowering, host: unknown): Builtin | undefined {
  if (host !== console && host !== console.log) return undefined;
  const log: Builtin = {
    kind: 'builtin',
    name: 'console.log',
    lowerCall: (node) => print(lowering, node),
  };
  if (host !== console) return log;
  return { kind: 'builtin', name: 'console', member: (name) => (name === 'log' ? log : undefined) };
}

function print(lowering: Lowering, call: CallExpression): Value {
  const details: Expression[] = [];
  let parts = 0;

  function ofValue(value: Value): LogArgument {
    if (++parts > LIMITS.printedValues) {
      lowering.refuse(
        `This prints more than the limit of ${LIMITS.printedValues} values.`,
        'Print fewer, or store them in an array.',
      );
    }
    if (value.kind === 'scalar') {
      details.push(lowering.builder.hold(value.expression));
      return { kind: 'scalar', type: value.expression.type };
    }
    if (value.kind === 'text') return { kind: 'fixed', value: value.text };
    if (value.kind === 'absent' && value.is !== 'unknown') {
      return { kind: 'fixed', value: value.is === 'null' ? null : undefined };
    }
    if (value.kind === 'array' || isList(lowering, value)) {
      return listOf('list', elementsOf(lowering, value).map(ofValue));
    }
    if (value.kind === 'absent' || value.kind === 'closure' || value.kind === 'hostFunction') {
      lowering.refuse(
        `A kernel cannot print ${describe(value)}.`,
        'Print numbers, text and objects.',
      );
    }
    const entries = entriesOf(lowering, value);
    return { kind: 'object', fields: entries.map(([key, field]) => [key, ofValue(field)]) };
  }

  function ofNode(node: AnyNode): LogArgument {
    if (node.type !== 'TemplateLiteral') return ofValue(lowerExpression(lowering, node));
    const pieces = node.quasis.flatMap(({ value, tail }, k): LogArgument[] => [
      { kind: 'fixed', value: value.cooked },
      ...(tail ? [] : [lowering.at(node.expressions[k], () => ofNode(node.expressions[k]))]),
    ]);
    return listOf('template', pieces);
  }

  lowering.builder.emit({ kind: 'print', format: call.arguments.map(ofNode), details });
  return UNDEFINED;
}

function listOf(kind: 'list' | 'template', parts: readonly LogArgument[]): LogArgument {
  return { kind, fields: parts.map((part, k) => [String(k), part]) };
}
