/** Finds what each entry point exposes, in the built declarations, which have no internal items. */
import { join, resolve } from 'node:path';
import ts from 'typescript';

export const ROOT = resolve(__dirname, '../..');

export interface Item {
  name: string;
  declarations: ts.Declaration[];
  documented: boolean;
  /** A class that `export type` hides at run time. */
  typeOnly: boolean;
}

export interface Surface {
  /** A key of `exports` in package.json. */
  entryPoint: string;
  exported: Item[];
  /** Types that the exports mention, and that no entry point exports. */
  reachable: Item[];
}

export function isPrivate(node: ts.Node): boolean {
  if (!ts.isClassElement(node) || ts.isConstructorDeclaration(node)) return false;
  if (node.name && ts.isPrivateIdentifier(node.name)) return true;
  return (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) !== 0;
}

const isOurs = (node: ts.Node) => !node.getSourceFile().fileName.includes('/node_modules/');

const isTopLevel = (node: ts.Node) =>
  ts.isVariableDeclaration(node) || (node.parent !== undefined && ts.isSourceFile(node.parent));

type Named = [name: string, symbol: ts.Symbol, typeOnly?: boolean];

export function readSurfaces(): Surface[] {
  const manifest: { exports: Record<string, string> } = require(join(ROOT, 'package.json'));
  const entries = Object.entries(manifest.exports)
    .filter(([, target]) => target.endsWith('.js'))
    .map(([entryPoint, target]) => ({
      entryPoint,
      file: join(ROOT, target.replace(/js$/, 'd.ts')),
    }));
  const program = ts.createProgram(
    entries.map(({ file }) => file),
    { module: ts.ModuleKind.Node20, types: [] },
  );
  const checker = program.getTypeChecker();

  const targetOf = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const isTypeOnly = (symbol: ts.Symbol | undefined): boolean =>
    symbol !== undefined &&
    (symbol.flags & ts.SymbolFlags.Alias) !== 0 &&
    (symbol.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration) ||
      isTypeOnly(checker.getImmediateAliasedSymbol(symbol)));

  const exportsOf = (module: ts.Symbol, prefix = ''): Named[] =>
    checker.getExportsOfModule(module).flatMap((alias): Named[] => {
      const [name, symbol] = [prefix + alias.name, targetOf(alias)];
      const isModule = symbol.declarations?.some(ts.isSourceFile);
      return isModule ? exportsOf(symbol, `${name}.`) : [[name, symbol, isTypeOnly(alias)]];
    });

  const toItems = (symbols: Named[]): Item[] =>
    symbols
      .map(([name, symbol, typeOnly = false]) => ({
        name,
        typeOnly: typeOnly && (symbol.flags & ts.SymbolFlags.Value) !== 0,
        declarations: symbol.declarations ?? [],
        documented: symbol.getDocumentationComment(checker).length > 0,
      }))
      .sort((a, b) => a.name.localeCompare(b.name, 'en'));

  const modules = entries.map(({ entryPoint, file }) => {
    const source = program.getSourceFile(file);
    if (!source) throw new Error(`${file} is missing. Run npm run build.`);
    return { entryPoint, exports: exportsOf(checker.getSymbolAtLocation(source)!) };
  });
  const known = new Set(modules.flatMap(({ exports }) => exports.map(([, symbol]) => symbol)));

  return modules.map(({ entryPoint, exports }) => {
    const reachable: Named[] = [];
    const visit = (node: ts.Node): void => {
      if (isPrivate(node)) return;
      const found = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
      const symbol = found && targetOf(found);
      if (
        symbol &&
        !known.has(symbol) &&
        symbol.declarations?.some((d) => isOurs(d) && isTopLevel(d))
      ) {
        known.add(symbol);
        reachable.push([symbol.name, symbol]);
        symbol.declarations.forEach(visit);
      }
      ts.forEachChild(node, visit);
    };
    for (const [, symbol] of exports) symbol.declarations?.forEach(visit);
    return { entryPoint, exported: toItems(exports), reachable: toItems(reachable) };
  });
}
