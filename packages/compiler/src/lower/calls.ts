/** Calls. Every function is inlined, and so specialised for its arguments. */
import type { BlockStatement, Function as FunctionNode } from 'acorn';
import type { AnyFunction } from '../capture/inspector';
import { parseFunction, type ParsedFunction } from '../parse/parse-function';
import { Refusal } from '../refusal';
import { bindPattern, define } from './bindings';
import { ResultCell, keep, newList } from './cells';
import type { Lowering } from './context';
import { lowerExpression } from './expressions';
import { Frame } from './frame';
import { hoistFunctions, lowerStatement } from './statements';
import {
  describe,
  isFunctionValue,
  UNDEFINED,
  type Closure,
  type HostFunction,
  type Value,
} from './values';

export function callValue(lowering: Lowering, callee: Value, args: readonly Value[]): Value {
  if (callee.kind === 'builtin' && callee.call) return callee.call(args);
  if (callee.kind === 'closure' || callee.kind === 'hostFunction') {
    return inline(lowering, callee, args);
  }
  return lowering.refuse(`This calls ${describe(callee)}.`, 'Call a function.');
}

function inline(lowering: Lowering, callee: Closure | HostFunction, args: readonly Value[]): Value {
  const local = callee.kind === 'closure';
  const identity = local ? callee : lowering.captures.values[callee.slot];
  // A higher-order helper may well be entered again, from the function that it was given.
  if (lowering.callStack.includes(identity) && !args.some(isFunctionValue)) {
    lowering.refuse(
      'A kernel cannot use recursion.',
      'Use a loop, with a small array as the stack.',
    );
  }
  const frame = local
    ? new Frame(
        callee.frame.source,
        callee.frame.slot,
        callee.node.id?.name ?? callee.name ?? callee.frame.functionName,
        callee.frame,
      )
    : new Frame(
        parseCallee(lowering, identity as AnyFunction),
        callee.slot,
        functionName(lowering, callee),
      );
  if (lowering.captures.isLibrary(frame.slot)) frame.shownAs = lowering.builder.span;
  const node = local ? callee.node : frame.source.node;
  const caller = lowering.frame;
  lowering.frame = frame;
  lowering.callStack.push(identity);
  const result = lowering.at(node, () => {
    if (node.async || node.generator) {
      lowering.refuse(
        'A kernel and its helpers cannot be async or generators.',
        'Use plain functions, and await on the host or in a host task.',
      );
    }
    const ownName = node.type === 'FunctionExpression' && node.id;
    if (ownName) frame.define(frame.source.bindings.of.get(ownName)!, callee);
    bindParameters(lowering, node, args);
    if (node.body.type === 'BlockStatement') return lowerBody(lowering, node.body);
    lowering.builder.span = frame.spanOf(node.body);
    return returned(lowering, lowerExpression(lowering, node.body));
  });
  lowering.callStack.pop();
  lowering.frame = caller;
  return result;
}

/** An expression is otherwise computed where the caller uses it, and put down to that line. */
function returned(lowering: Lowering, value: Value): Value {
  if (!lowering.options.debuggable || value.kind !== 'scalar') return value;
  // A quotient stays whole, so that a caller's Math.floor still makes an integer division of it.
  const isQuotient = value.expression.kind === 'operation' && value.expression.operator === 'div';
  return isQuotient ? value : keep(lowering, value, 'result');
}

function functionName(lowering: Lowering, { slot, name }: HostFunction): string {
  const ownName = (lowering.captures.values[slot] as AnyFunction).name;
  const isKernel = lowering.inKernelBody && lowering.callStack.length === 0;
  return (isKernel && lowering.options.name) || ownName || name;
}

function parseCallee(lowering: Lowering, fn: AnyFunction): ParsedFunction {
  try {
    return parseFunction(fn);
  } catch (error) {
    const calledFromSource = error instanceof Refusal && lowering.callStack.length > 0;
    if (calledFromSource) lowering.refuse(error.message, error.remedy);
    throw error;
  }
}

function bindParameters(lowering: Lowering, node: FunctionNode, args: readonly Value[]): void {
  const { frame } = lowering;
  if (node.params.some(({ type }) => type !== 'Identifier')) {
    // A default value may change what a later argument was computed from.
    args = args.map((value) => (value.kind === 'scalar' ? keep(lowering, value) : value));
  }
  node.params.forEach((parameter, k) => {
    const value = parameter.type === 'RestElement' ? newList(lowering, args.slice(k)) : args[k];
    bindPattern(lowering, parameter, value ?? UNDEFINED, 'parameter');
  });
  for (const binding of frame.source.bindings.hoistedIn.get(node)!) {
    const first = binding.parameter && frame.lookUp(binding.parameter);
    define(lowering, binding, (first?.kind === 'cell' ? first.value : first) ?? UNDEFINED);
  }
}

function lowerBody(lowering: Lowering, { body }: BlockStatement): Value {
  const { builder, frame } = lowering;
  const result = new ResultCell(lowering, "The function's result");
  // A lone return at the end hands back its very value, which keeps an object's identity.
  let onlyResult: Value | undefined;
  let returnedEarly = false;
  hoistFunctions(lowering, body);
  builder.block((exit) => {
    for (const statement of body) {
      frame.onReturn = (value) => {
        if (statement.type === 'ReturnStatement' && !returnedEarly) {
          onlyResult = returned(lowering, value);
          return;
        }
        returnedEarly = true;
        // What a kernel itself returns is not used.
        if (lowering.callStack.length > 1 || !lowering.inKernelBody) result.assign(value);
        builder.emit({ kind: 'break', label: exit });
      };
      lowerStatement(lowering, statement);
      if (onlyResult) break;
    }
  });
  const merged = result.close();
  return onlyResult ?? merged;
}
