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
