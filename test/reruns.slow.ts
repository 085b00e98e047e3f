import { readdirSync, statSync } from 'node:fs';
import { runForked } from 'tsycl/mock';
import { describeEachBackend } from './support/devices';
import { Project } from './support/project';

const rounds = Number(process.env.CHURN_ROUNDS ?? 15_000);

describeEachBackend(({ backend, info }) => {
  // WebGPU gives no binaries to keep.
  const entriesPerBuild = info.imageFormat === 'wgsl' ? 0 : 1;

  test("a second run builds nothing, and an edit to a helper's helper is built anew", () => {
    const helpers = (factor: number) => ({
      'helpers.js': `const inner = (x) => x * ${factor}; exports.outer = (x) => inner(x) + 1;`,
    });
    using project = Project.linked(helpers(2));
    const run = () =>
      project.script(
        `const { outer } = require('./helpers');
         const out = Int32Array.of(5);
         await new sycl.Queue().singleTask(() => { out[0] = outer(out[0]); });
         console.log(out[0]);`,
        { TSYCL_DEVICE_SELECTOR: backend, TSYCL_CACHE_DIR: 'cache' },
      ).stdout;
    const entries = () =>
      (entriesPerBuild ? readdirSync(project.file('cache/kernels')) : []).map(
        (name) => statSync(project.file(`cache/kernels/${name}`)).ino,
      );
    expect(run()).toBe('11\n');
    const cold = entries();
    expect(run()).toBe('11\n');
    expect(entries()).toEqual(cold);
    project.write(helpers(3));
    expect(run()).toBe('16\n');
    expect(entries()).toHaveLength(cold.length + entriesPerBuild);
  });

  // The leak-checking layer keeps an entry on the heap for each live handle.
  test(`${rounds} rounds of create, submit, read and dispose keep the heap flat`, async () => {
    const { stdout, stderr } = await runForked('./fixtures/churn.js', {
      args: [String(rounds), backend],
      env: { NODE_OPTIONS: '--expose-gc' },
      timeoutMs: 280_000,
    });
    expect(stderr).toBe('');
    const { early, late, wrong } = JSON.parse(stdout);
    expect(wrong).toBe(0);
    expect(late.heap - early.heap).toBeLessThan(2 ** 20);
  });
});
