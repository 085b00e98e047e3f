import { runForked } from 'tsycl/mock';
import { describeEachBackend } from './support/devices';
import { Project } from './support/project';

/** `spin(-1)` never ends. */
const PRELUDE = `
  const q = new sycl.Queue();
  const out = new sycl.Buffer(Int32Array, 1);
  const spin = (stop) => q.parallelFor(stop < 0 ? 2 ** 24 : 64, (i) => {
    let x = i;
    for (let k = 0; k !== stop; k = (k + 1) & 1023) x = Math.imul(x ^ (x >>> 15), 31) + k | 0;
    if (x === 12345) out[0] = x;
  });
  await spin(1);`;

const WORK = {
  'short kernels': 'for (let k = 0; k < 200; k++) spin(100);',
  'an endless kernel': 'spin(-1);',
};

describeEachBackend(({ backend }) => {
  const run = async (body: string) => {
    const source = `const sycl = require('tsycl'); (async () => { ${PRELUDE} ${body} })();`;
    using project = Project.linked({ 'main.js': source });
    const env = { TSYCL_DEVICE_SELECTOR: backend };
    const result = await runForked(project.file('main.js'), { env });
    expect(result).toMatchObject({ timedOut: false });
    return result;
  };

  test.each(['await spin(-1)', 'spin(-1).waitSync()'])('Ctrl-C ends `%s`', async (wait) => {
    const { signal, stdout } = await run(`
      const interrupt = 'setTimeout(() => process.kill(' + process.pid + ', "SIGINT"), 300)';
      require('node:child_process').spawn(process.execPath, ['-e', interrupt]);
      ${wait};
      console.log('ended');`);
    expect({ signal, stdout }).toEqual({ signal: 'SIGINT', stdout: '' });
  });

  // The reference device runs kernels on the program's own thread.
  const works = Object.entries(WORK).slice(0, backend === 'reference' ? 1 : undefined);
  describe.each(works)('during %s', (_, work) => {
    const pending = `${work}
      process.on('exit', (code) => console.log('exit', code));
      await new Promise((resolve) => setTimeout(resolve, 2));`;

    test('process.exit() runs the listeners and keeps its status', async () => {
      const result = await run(`${pending} process.exit(3);`);
      expect(result).toMatchObject({ exitCode: 3, stdout: 'exit 3\n', stderr: '' });
    });

    test('an uncaught exception is printed, with status 1', async () => {
      const result = await run(`${pending} throw new Error('unforeseen');`);
      expect(result).toMatchObject({ exitCode: 1, stdout: 'exit 1\n' });
      expect(result.stderr.match(/^Error: unforeseen$/gm)).toHaveLength(1);
    });
  });
});
