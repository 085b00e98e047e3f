/** Prints an entry point's declarations in a form that changes only when its API does. */
import { posix } from 'node:path';
import { format } from 'prettier';
import ts from 'typescript';
import { isPrivate, type Item, type Surface } from './surface';

const printer = ts.createPrinter({ removeComments: true });

/** Drops private members, and what tells only where a declaration is. */
const publicPart: ts.TransformerFactory<ts.Node> = (context) => {
  const visit = (node: ts.Node): ts.Node | undefined => {
    if (isPrivate(node)) return undefined;
    if (node.kind === ts.SyntaxKind.ExportKeyword) return undefined;
    if (node.kind === ts.SyntaxKind.DeclareKeyword) return undefined;
    const visited = ts.visitEachChild(node, visit, context);
    return ts.isImportTypeNode(visited) && visited.qualifier && !visited.isTypeOf
      ? ts.factory.createTypeReferenceNode(visited.qualifier, visited.typeArguments)
      : visited;
  };
  return (node) => visit(node)!;
};

function printItem({ name, declarations, typeOnly }: Item): string {
  const texts = declarations.map((declaration) => {
    const [node] = ts.transform<ts.Node>(declaration, [publicPart]).transformed;
    const text = printer.printNode(ts.EmitHint.Unspecified, node, declaration.getSourceFile());
    return ts.isVariableDeclaration(declaration) ? `const ${text};` : text;
  });
  const isRenamed = ts.getNameOfDeclaration(declarations[0])?.getText() !== name;
  if (isRenamed) texts.unshift(`// Exported as ${name}`);
  if (typeOnly) texts.unshift('// Exported as a type only');
  return texts.join('\n');
}

export function printReport({ entryPoint, exported, reachable }: Surface): Promise<string> {
  const parts = [
    `// The API of '${posix.join('tsycl', entryPoint)}'. \`npm run api\` writes this file.`,
    ...exported.map(printItem),
  ];
  if (reachable.length > 0) {
    parts.push('// ---- Mentioned above, but not exported ----', ...reachable.map(printItem));
  }
  return format(parts.join('\n\n'), { parser: 'typescript', singleQuote: true, printWidth: 100 });
}
