import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachBackend } from '../../../test/support/devices';
import { Project, ROOT } from '../../../test/support/project';
import { checkTimeline } from './timeline';
import { TRACED_PROGRAM, tsycl } from './tsycl';

let project: Project;
beforeEach(() => (project = Project.linked({ 'main.js': TRACED_PROGRAM })));
afterEach(() => project[Symbol.dispose]());

describeEachBackend(({ backend }) => {
  test('doctor passes', () => {
    const { stdout, status } = tsycl(project, ['doctor', '--device', `${backend}:0`]);
    expect([stdout, status]).toEqual([expect.stringMatching(`^ok +${backend}:0`), 0]);
  });

  test("a trace has every launch, with the device's own times", () => {
    const { stdout } = tsycl(project, ['run', 'main.js', '--device', backend, '--trace', 't.json']);
    expect(stdout).toBe('4 40\n');
    const kernels = checkTimeline(project.file('t.json')).filter(({ cat }) => cat === 'kernel');
    expect(kernels.filter(({ args }) => !args.estimated)).toHaveLength(49);
  });
});

test('the starter runs and passes its test, and TypeScript modules compile', () => {
  expect(tsycl(project, ['init', '--no-install']).status).toBe(0);
  symlinkSync(join(ROOT, 'node_modules/tsx'), project.file('node_modules/tsx'));
  expect(tsycl(project, ['run', 'src/main.ts']).stdout).toContain('y = 1, 3, 5, 7');
  const tested = project.run(process.execPath, ['--import', 'tsx', '--test', 'src/saxpy.test.ts']);
  expect([tested.stdout, tested.status]).toEqual([expect.stringMatching(/pass 1\b/), 0]);
  project.write({
    'kernels.ts': `import * as sycl from 'tsycl';
      export const clear = sycl.kernel((i: number, y: sycl.Array1) => void (y[i] = 0), { name: 'clear', args: [Int32Array] });`,
  });
  expect(tsycl(project, ['compile', 'kernels.ts']).stdout).toMatch(/^\/\/ clear\n./);
});
