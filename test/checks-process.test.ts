import { join } from 'node:path';
import { Project, ROOT } from './support/project';

const RACES = `
  const [next, turns] = [new Int32Array(1), new Int32Array(20)];
  const q = new sycl.Queue();
  await q.parallelFor(20, (i) => { turns[i] = Atomics.add(next, 0, 1); });
  console.log(turns.join());
  try { await q.parallelFor(20, () => { next[0]++; }); } catch (error) { console.log(error.message); }`;

test('a random seed is printed once, and repeats the order and the report', () => {
  using project = Project.linked({ 'tsycl.config.json': '{ "deviceSelector": "reference" }' });
  const first = project.script(RACES, { TSYCL_CHECKS: '' });
  const [, setting] = /^tsycl: .* TSYCL_CHECKS=(seed=\d+) repeats this order.\n$/.exec(
    first.stderr,
  )!;
  expect(first.stdout).toContain('data race');
  expect(project.script(RACES, { TSYCL_CHECKS: setting })).toMatchObject({
    stdout: first.stdout,
    stderr: '',
  });
});

test('as the last resort the device checks nothing, unless it is asked to', () => {
  using project = Project.linked({ 'tsycl.config.json': '{ "adapters": ["cpu", "reference"] }' });
  const run = (checks: string): string =>
    project.script(RACES, { CC: 'no-such-compiler', TSYCL_CHECKS: checks }).stdout;
  const ascending = [...Array(20).keys()].join();
  expect(run('')).toBe(`${ascending}\n`);
  expect(run('races')).toMatch(new RegExp(`^${ascending}\n.*main.js:8: data race`));
});

test('a mistake in TSYCL_CHECKS is named', () => {
  using project = Project.linked();
  const { stderr } = project.script('new sycl.Queue();', { TSYCL_CHECKS: 'on,seed=x' });
  expect(stderr).toContain('TSYCL_CHECKS: "checks.seed": ');
});

test("a debugger stops at a breakpoint in the user's TypeScript, and at a debugger statement", () => {
  using project = Project.linked({
    'main.ts': `import * as sycl from 'tsycl';
      type Count = number;
      function cube(x: Count): Count {
        const cubed = x * x * x;
        return cubed + cubed;
      }
      const [input, out] = [Int32Array.of(2, 5), new Int32Array(2)];
      new sycl.Queue().parallelFor(2, (i) => {
        out[i] = cube(input[i]);
        if (i === 1) debugger;
      }).wait().then(() => console.log(out.join()));`,
  });
  project.run(join(ROOT, 'node_modules/.bin/esbuild'), [
    'main.ts',
    '--format=cjs',
    '--sourcemap',
    '--outfile=main.js',
  ]);
  const { stdout } = project.run(
    process.execPath,
    ['--inspect=127.0.0.1:0', '-r', join(__dirname, 'fixtures/debugger.js'), 'main.js'],
    { TSYCL_DEVICE_SELECTOR: 'reference', TSYCL_CHECKS: 'shuffle=off', BREAK: 'main.ts:5:cubed' },
  );
  expect(stdout.trim().split('\n')).toEqual([
    'main.ts:5 cubed=8',
    'main.ts:5 cubed=125',
    'main.ts:10 cubed=125',
    '16,250',
  ]);
});
