import type { AnyNode } from 'acorn';
import type { Lowering } from './context';

const EXPLANATIONS: Partial<Record<AnyNode['type'], [what: string, remedy: string]>> = {
  ThisExpression: ['`this`', 'Copy what it needs into constants first: `const { data } = this`.'],
  AwaitExpression: ['`await`', 'Await on the host, or in a host task.'],
  TemplateLiteral: ['strings', 'Use numbers or a numeric enum.'],
  Literal: ['regular expressions', 'Use them on the host.'],
  NewExpression: ['`new`, except for a small typed array', 'Use an object or array literal.'],
  TryStatement: ['`try`', 'Test for the problem with `if`.'],
  ForInStatement: ['`for…in`', 'Use `for…of` or an index.'],
  ClassDeclaration: ['classes', 'Use object literals and functions.'],
  ClassExpression: ['classes', 'Use object literals and functions.'],
};

export function refuseSyntax(lowering: Lowering, node: AnyNode): never {
  const [what, remedy] = EXPLANATIONS[node.type] ?? [
    `this syntax (${node.type})`,
    'See docs/kernels.md for what kernels can use.',
  ];
  return lowering.refuse(`A kernel cannot use ${what}.`, remedy);
}
