/** `sycl.assert`, node:assert and `throw`. */
import type { AnyNode, CallExpression, ThrowStatement } from 'acorn';
import nodeAssert from 'node:assert';
import type { FaultSite } from '../ir/nodes';
import { assert } from '../kernel-library';
import { lowerBranch } from './conditions';
import type { Lowering } from './context';
import { lowerEffect, lowerExpression } from './expressions';
import { UNDEFINED, type Builtin, type Value } from './values';

const ASSERTS = new Set<unknown>([assert, nodeAssert, nodeAssert.ok, nodeAssert.strict]);

export function assertBuiltin(lowering: Lowering, host: unknown): Builtin | undefined {
  if (!ASSERTS.has(host)) return undefined;
  return {
    kind: 'builtin',
    name: 'assert',
    lowerCall: (node) => lowerAssert(lowering, node),
    member: (name) => assertBuiltin(lowering, (host as Record<string, unknown>)[name]),
  };
}

export function lowerThrow(lowering: Lowering, { argument }: ThrowStatement): void {
  fail(lowering, { reason: 'throw', subject: messageOf(lowering, argument) });
}

function lowerAssert(lowering: Lowering, node: CallExpression): Value {
  const [test, message] = node.arguments;
  if (!test || test.type === 'SpreadElement') {
    lowering.refuse('An assert needs a condition.', 'Write it as the first argument.');
  }
  if (!lowering.options.asserts) {
    lowerEffect(lowering, test);
    return UNDEFINED;
  }
  const condition = lowering.frame.spanOf(test);
  lowerBranch(
    lowering,
    test,
    () => {},
    () => fail(lowering, { reason: 'assert', subject: messageOf(lowering, message), condition }),
  );
  return UNDEFINED;
}

function fail(lowering: Lowering, what: Pick<FaultSite, 'reason' | 'subject' | 'condition'>): void {
  const { builder, frame } = lowering;
  const site = { ...what, span: builder.span, functionName: frame.functionName };
  builder.emit({ kind: 'fault', site, details: [] });
}

/** The text that is known before the launch, with `…` for the rest. */
function messageOf(lowering: Lowering, node: AnyNode | undefined): string {
  switch (node?.type) {
    case undefined:
      return '';
    case 'NewExpression':
    case 'CallExpression':
      return messageOf(lowering, node.arguments[0]);
    case 'TemplateLiteral':
      return node.quasis.map(({ value }) => value.cooked).join('…');
    case 'BinaryExpression':
      if (node.operator !== '+') return '…';
      return lowering.at(
        node,
        () => messageOf(lowering, node.left) + messageOf(lowering, node.right),
      );
    case 'Literal':
      return String(node.value);
    case 'Identifier': {
      const value = lowerExpression(lowering, node);
      return value.kind === 'text' ? value.text : '…';
    }
    default:
      return '…';
  }
}
