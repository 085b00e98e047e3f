/** Type-checks every code block of the manual against the built package, and runs it. */
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runForked } from 'tsycl/mock';
import { describeBackend } from '../support/devices';
import { Project, ROOT } from '../support/project';
import { findBlocks } from './blocks';
import { compile, writeProgram, type Program } from './programs';

/** A queue gets the first. The second is for blocks that need two devices. */
const DEVICES = 'cpu;reference';

const project = Project.linked();
for (const name of ['expect', 'tsx']) {
  symlinkSync(join(ROOT, 'node_modules', name), project.file(`node_modules/${name}`));
}
afterAll(() => project[Symbol.dispose]());

const programs = findBlocks().map((block) => writeProgram(project, block));

let typeErrors: string[];
beforeAll(() => {
  typeErrors = compile(programs);
}, 300_000);

test('every block type-checks under strict', () => {
  expect(programs).not.toHaveLength(0);
  expect(typeErrors).toEqual([]);
});

async function run({ executable, marks }: Program) {
  const { exitCode, signal, stdout, stderr } = await runForked(executable, {
    cwd: dirname(executable),
    env: { ...process.env, TSYCL_DEVICE_SELECTOR: marks.device ?? DEVICES },
  });
  const passed = marks.signal ? signal === marks.signal : exitCode === 0;
  if (!passed) throw new Error(`It ended with ${signal ?? exitCode}.\n${stdout}${stderr}`);
}

for (const program of programs) {
  const { page, line, marks } = program;
  const title = `${page}:${line}`;
  const define = () => test(`${title} runs`, () => run(program));
  if (marks.skip) {
    process.stderr.write(`Skipping ${title}: ${marks.skip}\n`);
    test.skip(`${title} (${marks.skip})`, () => {});
  } else if (marks.file) {
    test(`${title} is used by another block`, () => {
      const others = programs.filter((other) => other.page === page && other !== program);
      expect(others.map(({ code }) => code).join()).toContain(`./${marks.file}`);
    });
  } else if (marks.device) describeBackend(marks.device, define);
  else define();
}
