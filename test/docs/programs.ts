/** Makes a program of each block. A `ts` block gets its free variables from preludes/PAGE.ts. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { ROOT, type Project } from '../support/project';
import type { Block } from './blocks';

export interface Program extends Block {
  source: string;
  executable: string;
  /** How many lines of the source come before the block's. */
  offset: number;
}

const IMPORT = /^import [^;]*;/gm;

/**
 * The block has a scope of its own, so it may declare a name that the prelude has. To share an import
 * with a block, a prelude repeats the statement exactly.
 */
function afterPrelude(prelude: string, code: string) {
  const imports = (code.match(IMPORT) ?? []).filter((line) => !prelude.includes(line));
  const body = code.replace(IMPORT, (statement) => statement.replace(/.+/g, ''));
  return `${prelude}{${body}}\n${imports.join('\n')}\n`;
}

/** Each page has a folder, for the files that its blocks read and write. */
export function writeProgram(project: Project, block: Block): Program {
  const folder = basename(block.page, '.md');
  const preludeFile = join(__dirname, 'preludes', `${folder}.ts`);
  const isTs = block.language === 'ts';
  const prelude = isTs && existsSync(preludeFile) ? readFileSync(preludeFile, 'utf8') : '';
  const name = join(folder, block.marks.file ?? `line-${block.line}.${isTs ? 'mts' : 'js'}`);
  project.write({ [name]: prelude ? afterPrelude(prelude, block.code) : block.code });
  const source = project.file(name);
  const executable = source.replace(/ts$/, 'js');
  return { ...block, source, executable, offset: prelude.split('\n').length - 1 };
}

/** Writes each program's JavaScript, and returns the type errors by their place in the manual. */
export function compile(programs: Program[]): string[] {
  const compiler = ts.createProgram(
    programs.map(({ source }) => source),
    {
      strict: true,
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.Node20,
      checkJs: true,
      maxNodeModuleJsDepth: 0,
      skipLibCheck: true,
      types: ['node'],
      typeRoots: [join(ROOT, 'node_modules/@types')],
    },
  );
  return programs.flatMap(({ source, page, line, offset, language }) => {
    const file = compiler.getSourceFile(source)!;
    const errors = [
      ...compiler.getSyntacticDiagnostics(file),
      ...compiler.getSemanticDiagnostics(file),
    ];
    if (language === 'ts') compiler.emit(file);
    return errors.map(({ start = 0, messageText }) => {
      const at = file.getLineAndCharacterOfPosition(start).line;
      const place =
        at < offset ? `The prelude of ${page}:${at + 1}` : `${page}:${line + at - offset}`;
      return `${place}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
    });
  });
}
