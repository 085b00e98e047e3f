import { existsSync, readdirSync, readFileSync } from 'node:fs';
import * as sycl from 'tsycl';
import { Project } from '../../../test/support/project';
import { TRACED_PROGRAM, tsycl } from './tsycl';

let project: Project;
beforeEach(() => (project = Project.linked()));
afterEach(() => project[Symbol.dispose]());

test.each([
  [['run', '--help'], 0, /--trace OUTPUT/],
  [['help', 'run'], 0, /--trace OUTPUT/],
  [['trace', '.'], 1, /\. is a folder/],
  [['devises'], 2, /no command "devises"[^]*doctor/],
  [['run', 'a.js', '--chek'], 2, /Unknown option '--chek'[^]*--check/],
  [['run', 'a.js', '--json'], 1, /"error": "There is no file a.js."/],
])('tsycl %p ends with %i', (args, status, output) => {
  const result = tsycl(project, args);
  expect(result.stdout + result.stderr).toMatch(output);
  expect(result.status).toBe(status);
});

test('devices lists what is there, and why the rest is not', () => {
  const env = { TSYCL_DEVICE_SELECTOR: 'reference;cpu', CC: 'no-such-compiler' };
  const { devices, absent } = tsycl(project, ['devices', '--json'], env).json();
  expect(devices).toMatchObject([{ selector: 'reference:0', default: true }]);
  expect(absent).toContainEqual({ backend: 'cpu', reason: expect.stringMatching('install gcc') });
  expect(absent).toContainEqual({
    backend: 'cuda',
    reason: expect.stringMatching('leaves it out'),
  });
});

test('doctor passes a device that computes, and fails one that does not', () => {
  const result = tsycl(project, ['doctor', '--device', 'reference;mock', '--json']);
  expect(result.json().devices).toMatchObject([
    { selector: 'reference:0', ok: true },
    { selector: 'mock:0', ok: false, problem: expect.stringMatching('vector sum gave') },
  ]);
  expect([result.stderr, result.status]).toEqual(['', 1]);
});

test('run --check finds a race, and passes on the arguments and the status', () => {
  project.write({
    'race.js': `const sycl = require('tsycl');
      const a = new Int32Array(1);
      new sycl.Queue().parallelFor(2, (i) => void (a[0] = i)).catch((error) => {
        console.log(process.argv.slice(2).join(), error.message);
        process.exitCode = 7;
      });`,
  });
  const args = ['run', 'race.js', 'x', '--check', '--', '--json'];
  const { stdout, status } = tsycl(project, args, { TSYCL_DEVICE_SELECTOR: 'mock' });
  expect([stdout, status]).toEqual([expect.stringMatching(/^x,--json .*data race/), 7]);
});

test('compile saves a bundle that runs, and names a kernel that it cannot build ahead', async () => {
  project.write({
    'kernels.js': `const sycl = require('tsycl');
      console.log('noise');
      setInterval(() => {}, 1000);
      sycl.kernel((i, y, a) => void (y[i] *= a), { name: 'scale', args: [Float32Array, 'f32'] });
      sycl.kernel((i, y) => void y[i]++, { name: 'untyped' });`,
  });
  const refused = tsycl(project, ['compile', 'kernels.js']);
  expect([refused.stderr, refused.status]).toEqual([expect.stringMatching(/untyped.*args/), 1]);
  const args = ['compile', 'kernels.js', '--kernel', 'scale', '--bundle', 'k.bundle', '--json'];
  expect(tsycl(project, args).json().kernels).toEqual([
    { name: 'scale', source: expect.stringContaining('scale') },
  ]);
  sycl.configure({ deviceSelector: 'reference' });
  const q = new sycl.Queue();
  sycl.configure({ deviceSelector: undefined });
  const y = Float32Array.of(1, 2);
  const scale = sycl.loadKernelBundle(q.context, project.file('k.bundle')).getKernel('scale');
  await q.parallelFor(2, scale.with(y, 3));
  expect([...y]).toEqual([3, 6]);
});

test('cache --clear deletes the entries and nothing else', () => {
  const entry = `cache/kernels/${'0'.repeat(64)}.bin`;
  project.write({ [entry]: '12345', 'cache/kernels/mine.txt': '' });
  const env = { TSYCL_CACHE_DIR: 'cache' };
  expect(tsycl(project, ['cache'], env).stdout).toContain('1 entry, 5 B');
  const cleared = tsycl(project, ['cache', '--clear', '--json'], env).json();
  expect(cleared).toMatchObject({ removed: 1, entries: 0 });
  const left = [entry, 'cache/kernels/mine.txt'].map((name) => existsSync(project.file(name)));
  expect(left).toEqual([false, true]);
});

test("init keeps a project's own files, and never writes over a program", () => {
  const own = { scripts: { start: 'mine' }, dependencies: { tsycl: '1' } };
  project.write({ 'package.json': `\uFEFF${JSON.stringify(own)}`, 'tsconfig.json': 'mine' });
  expect(tsycl(project, ['init', '--no-install']).stdout).toContain('npx tsycl run src/main.ts');
  const read = (name: string): string => readFileSync(project.file(name), 'utf8');
  expect(JSON.parse(read('package.json'))).toMatchObject(own);
  project.write({ 'src/main.ts': 'edited' });
  expect(tsycl(project, ['init', '--no-install']).status).toBe(1);
  expect([read('tsconfig.json'), read('src/main.ts')]).toEqual(['mine', 'edited']);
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
  project.write({ 'main.js': TRACED_PROGRAM });
  const env = { TSYCL_TRACE: 'no/folder.json', TSYCL_DEVICE_SELECTOR: 'reference' };
  const { stderr } = project.run(process.execPath, ['main.js'], env);
  expect(stderr).toContain('TSYCL_TRACE cannot be written: ENOENT');
  expect(tsycl(project, ['run', 'main.js', '--trace', env.TSYCL_TRACE]).stderr).toMatch(
    /^tsycl: There is no folder/,
  );
  const result = tsycl(project, ['run', 'main.js', '--trace', 'main.js']);
  expect([result.stderr, result.status]).toEqual([expect.stringMatching('is not a trace'), 1]);
  expect(readFileSync(project.file('main.js'), 'utf8')).toBe(TRACED_PROGRAM);
});
