import { readdirSync, readFileSync } from 'node:fs';
import { Project } from '../../../test/support/project';
import { checkTimeline } from './timeline';
import { TRACED_PROGRAM, tsycl } from './tsycl';

let project: Project;
beforeEach(() => (project = Project.linked({ 'main.js': TRACED_PROGRAM })));
afterEach(() => project[Symbol.dispose]());

// The mock is a GPU with memory of its own, so there are transfers on any machine.
test('a trace gives time and bytes per kernel, the array that goes back and forth, and DOT', () => {
  const run = tsycl(project, ['run', 'main.js', '--device', 'mock', '--trace', 't.json']);
  expect(run.stderr.match(/.* went to the device and back \d+ times/g)).toEqual([
    'field went to the device and back 4 times',
  ]);
  expect(run.stderr).toMatch(/^main.js:10 +1 .* 1 KiB +1 KiB +(0 B|1 KiB) +1 KiB$/m);
  expect(run.stderr).toMatch(/^step "a\\b" +48 .* 45 KiB +45 KiB +5 KiB +5 KiB$/m);
  const slices = checkTimeline(project.file('t.json'));

  const dot = tsycl(project, ['trace', 't.json', '--dot']).stdout;
  const [upload, step, download] = ['upload', 'kernel', 'download'].map(
    (kind) => slices.find(({ cat }) => cat === kind)!.args.id,
  );
  expect(dot).toContain(`${step} [label="step \\"a\\\\b\\"\\n`);
  expect(dot).toContain(`  ${upload} -> ${step};`);
  expect(dot).toContain(`  ${step} -> ${download};`);
});

test('a program that is killed leaves its trace, which its children do not write over', () => {
  project.write({
    'dies.js': `const sycl = require('tsycl');
      const a = new Int32Array(1);
      new sycl.Queue().parallelFor(2, (i) => void (a[i] = 1)).catch(() => {
        if (process.argv[2]) return;
        require('node:child_process').execFileSync(process.execPath, [__filename, 'child']);
        process.kill(process.pid, 'SIGKILL');
      });`,
  });
  const result = tsycl(project, ['run', 'dies.js', '--trace', 't.json', '--json']);
  expect(result.status).toBe(137);
  expect(result.json()).toMatchObject({
    signal: 'SIGKILL',
    trace: { kernels: [{ name: 'dies.js:3', launches: 1, failures: 1 }] },
  });
  expect(readdirSync(project.path).filter((name) => /^t\.\d+\.json$/.test(name))).toHaveLength(1);
});

test('a trace that cannot be written is an error, and run never puts one over another file', () => {
  const env = { TSYCL_TRACE: 'no/folder.json', TSYCL_DEVICE_SELECTOR: 'reference' };
  const { stderr } = project.run(process.execPath, ['main.js'], env);
  expect(stderr).toContain('TSYCL_TRACE cannot be written: ENOENT');
  const result = tsycl(project, ['run', 'main.js', '--trace', 'main.js']);
  expect([result.stderr, result.status]).toEqual([expect.stringMatching('is not a trace'), 1]);
  expect(readFileSync(project.file('main.js'), 'utf8')).toBe(TRACED_PROGRAM);
});
