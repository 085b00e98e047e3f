import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describeBackend } from '../../../test/support/devices';
import { Project, ROOT } from '../../../test/support/project';

const env = { TSYCL_DEVICE_SELECTOR: 'webgpu' };

test('without the webgpu package, the adapter says how to install it', () => {
  using project = new Project();
  cpSync(join(__dirname, '../dist'), project.file('adapter'), { recursive: true });
  project.write({
    'node_modules/@tsycl/ur.js': `module.exports = require(${JSON.stringify(join(ROOT, 'packages/ur'))});`,
  });
  const { stderr } = project.run(process.execPath, ['-e', "require('./adapter').createAdapter()"], {
    NODE_PATH: '',
  });
  expect(stderr).toContain('`npm install webgpu@0.6` enables this backend');
});

describeBackend('webgpu', (device) => {
  test('launches share submissions, and the loss of the device is a SyclError', () => {
    using project = Project.linked();
    const preload = JSON.stringify(join(__dirname, 'fixtures/watch-dawn.js'));
    const { stdout, stderr, status } = project.script(
      `const channel = new BroadcastChannel('dawn');
       const tell = (order) => new Promise((resolve) => {
         channel.onmessage = ({ data }) => resolve(data);
         channel.postMessage(order);
       });
       const q = new sycl.Queue();
       const counter = new sycl.Buffer(Int32Array, 1);
       const increment = () => q.singleTask(() => { counter[0]++; });
       await increment();
       // Launches are also sent after a delay, so the count would depend on the speed of the host.
       performance.now = () => 0;
       for (let k = 0; k < 1000; k++) increment();
       const [count] = await counter.read();
       const submissions = await tell('destroy');
       const errors = [];
       for (let k = 0; k < 2; k++) {
         const out = new Int32Array(1);
         await q.singleTask(() => { out[0] = 1; }).wait().catch((error) => errors.push(String(error)));
       }
       console.log(JSON.stringify({ count, submissions, errors }));
       channel.close();`,
      { ...env, NODE_OPTIONS: `--require ${preload}` },
    );
    expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
    const { count, submissions, errors } = JSON.parse(stdout);
    expect(count).toBe(1001);
    expect(submissions).toBeLessThan(30);
    expect(errors).toEqual(Array(2).fill(expect.stringMatching(/^SyclError: The device was lost/)));
  });

  test('two files pass in a default jest set-up, and jest exits', () => {
    const file = `const sycl = require('tsycl');
      test('squares', async () => {
        const out = new Int32Array(3);
        await new sycl.Queue().parallelFor(3, (i) => { out[i] = i * i; });
        expect([...out]).toEqual([0, 1, 4]);
      }, 60000);`;
    using project = Project.linked({ 'package.json': '{}', 'a.test.js': file, 'b.test.js': file });
    // In an installed copy, jest would leave tsycl's own files untransformed too.
    const flags = ['--runInBand', '--transformIgnorePatterns', '/dist/|/node_modules/'];
    const { status, stderr } = project.run(
      process.execPath,
      [join(ROOT, 'node_modules/jest/bin/jest.js'), ...flags],
      env,
    );
    expect(stderr).toMatch(/Tests: +2 passed/);
    expect(stderr).not.toMatch(/did not exit|Warning/);
    expect(status).toBe(0);
  });

  if (device.has('gpu')) return;

  test('a software device ranks below cpu', () => {
    using project = Project.linked();
    const { stdout } = project.script('console.log(new sycl.Queue().device.backend);', {
      TSYCL_DEVICE_SELECTOR: 'webgpu;cpu',
    });
    expect(stdout).toBe('cpu\n');
  });
});
