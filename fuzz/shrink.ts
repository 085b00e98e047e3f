import type { Program } from './generator/program';

/** Drops statements for as long as the program still fails, or until `deadline`. */
export async function shrink(
  program: Program,
  stillFails: (candidate: Program) => Promise<boolean>,
  deadline: number,
): Promise<Program> {
  for (let before = Infinity; program.lines.length < before;) {
    before = program.lines.length;
    for (let start = before - 1; start >= 0 && Date.now() < deadline; start--) {
      const { lines } = program;
      const end = endOfStatement(lines, start);
      if (end === undefined) continue;
      const candidate = { ...program, lines: [...lines.slice(0, start), ...lines.slice(end + 1)] };
      if (await stillFails(candidate)) program = candidate;
    }
  }
  return program;
}

function endOfStatement(lines: readonly string[], start: number): number | undefined {
  if (/^\s*(}|return)/.test(lines[start])) return undefined;
  if (!lines[start].endsWith('{')) return start;
  const closing = `${/^ */.exec(lines[start])![0]}}`;
  return lines.findIndex((line, k) => k > start && line.startsWith(closing));
}
