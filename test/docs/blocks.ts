/**
 * Finds the `ts` and `js` blocks of the manual. A comment on the line before one changes how it runs:
 *
 *   <!-- test device: opencl -->   on that backend, and is skipped without it
 *   <!-- test signal: SIGABRT -->  it must die by that signal
 *   <!-- test file: worker.js -->  it is that file, which another block of the page runs
 *   <!-- test skip: REASON -->     it is only type-checked
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/project';

export interface Block {
  page: string;
  /** The line of the page on which the code starts. */
  line: number;
  language: 'ts' | 'js';
  code: string;
  marks: { device?: string; signal?: string; file?: string; skip?: string };
}

const FENCE =
  /^(?: *<!-- test (device|signal|file|skip): (.+) -->\n+)? *```(ts|js|typescript|javascript)\b.*\n([^]*?)^ *```$/dgm;

function blocksOf(page: string): Block[] {
  const text = readFileSync(join(ROOT, page), 'utf8');
  const matches = [...text.matchAll(FENCE)];
  if (text.split('<!-- test').length - 1 !== matches.filter((match) => match[1]).length) {
    throw new Error(`${page} has a test comment that is misspelt, or is not before a block.`);
  }
  return matches.map((match) => {
    const [, mark, value, language, code] = match;
    return {
      page,
      line: text.slice(0, match.indices![4][0]).split('\n').length,
      language: language.startsWith('t') ? 'ts' : 'js',
      code,
      marks: mark ? { [mark]: value } : {},
    };
  });
}

export function findBlocks(): Block[] {
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  return ['README.md', ...pages.map((name) => `docs/${name}`)].flatMap(blocksOf);
}
