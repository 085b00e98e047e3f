import * as sycl from 'tsycl';
import { describeBackend, describeEachBackend } from './support/devices';
import { Project } from './support/project';

describeEachBackend(({ backend }) => {
  const env = { TSYCL_DEVICE_SELECTOR: backend };

  test('a program exits by itself once work that it never awaited is done', () => {
    using project = Project.linked();
    const result = project.script(
      `const q = new sycl.Queue();
       const out = new Int32Array(1);
       const undisposed = new sycl.Buffer(Int32Array, 1);
       q.singleTask(() => { for (let k = 0; k < 2e6 + 2; k++) undisposed[0] = (undisposed[0] * 31 + 1) % 1000; });
       q.singleTask(() => { out[0] = undisposed[0] + 1; });
       process.on('exit', () => console.log(out[0]));`,
      env,
    );
    expect(result).toMatchObject({ status: 0, stdout: '33\n' });
  });

  test('after a build, Ctrl-C still ends the process', () => {
    using project = Project.linked();
    const { signal } = project.script(
      `const out = new Int32Array(1);
       await new sycl.Queue().singleTask(() => { out[0] = 1; });
       process.kill(process.pid, 'SIGINT');
       setTimeout(() => {}, 10_000);`,
      { ...env, TSYCL_CACHE_DIR: 'cold' },
    );
    expect(signal).toBe('SIGINT');
  });

  test('a failure that nothing awaited is printed at exit, with a non-zero status', () => {
    using project = Project.linked();
    const result = project.script(
      `const out = new Int32Array(1);\nnew sycl.Queue().parallelFor(2, (i) => { out[i] = 1; });`,
      env,
    );
    expect(result.stderr).toContain(`${project.file('main.js')}:4: index 1 is out of bounds`);
    expect(result.status).toBe(1);
  });
});

describeBackend('cpu', (device) => {
  test('a 10 ms timer keeps firing while a kernel runs', async () => {
    const q = new sycl.Queue({ device });
    const state = new Int32Array(8);
    const spin = (rounds: number) =>
      q.parallelFor(8, (i) => {
        let x = i + 1;
        for (let k = 0; k < rounds; k++) x = Math.imul(x ^ (x >>> 15), 0x2c1b3c6d);
        state[i] = x;
      });
    let ticksWhileRunning = 0;
    for (let rounds = 1e7; ticksWhileRunning < 10 && rounds < 2e9; rounds *= 2) {
      const event = spin(rounds);
      ticksWhileRunning = 0;
      const timer = setInterval(
        () => (ticksWhileRunning += Number(event.status === 'running')),
        10,
      );
      await event;
      clearInterval(timer);
    }
    expect(ticksWhileRunning).toBeGreaterThanOrEqual(10);
  });

  test('a worker that is terminated during a kernel takes its threads with it', () => {
    using project = Project.linked({
      'worker.js': `
        const q = new (require('tsycl').Queue)();
        const data = new Float64Array(2 ** 22);
        const launch = () => q.parallelFor(data.length, (i) => { data[i] = Math.sin(data[i] + i); });
        launch().waitSync();
        for (let k = 0; k < 200; k++) launch();
        require('node:worker_threads').parentPort.postMessage('running');`,
    });
    const result = project.script(
      `const threads = [];
       for (let round = 0; round < 2; round++) {
         const worker = new (require('node:worker_threads').Worker)('./worker.js');
         await require('node:events').once(worker, 'message');
         await worker.terminate();
         await require('node:timers/promises').setTimeout(200);
         if (process.platform === 'linux') threads.push(require('node:fs').readdirSync('/proc/self/task').length);
       }
       console.log(threads[0] === threads[1]);`,
      { TSYCL_DEVICE_SELECTOR: 'cpu' },
    );
    expect(result).toMatchObject({ status: 0, stdout: 'true\n' });
  });
});

test('with nothing but the reference device, a program runs and says once that it is slow', () => {
  using project = Project.linked({ 'tsycl.config.json': '{ "adapters": ["cpu", "reference"] }' });
  const { stdout, stderr } = project.script(
    `const out = new Int32Array(1);
     for (const q of [new sycl.Queue(), new sycl.Queue()]) await q.singleTask(() => { out[0]++; });
     console.log(out[0]);`,
    { CC: 'no-such-compiler' },
  );
  expect(stdout).toBe('2\n');
  expect(stderr.match(/reference device, which is slow/g)).toHaveLength(1);
  expect(stderr).toContain('"no-such-compiler" was not found');
});

test('a collected queue that the driver cannot release costs only a warning', () => {
  using project = Project.linked();
  const result = project.script(
    `const { UrMock, UrResult } = require('tsycl/mock');
     const mock = new UrMock();
     mock.before('queueRelease', () => UrResult.ERROR_DEVICE_LOST);
     new sycl.Queue();
     for (let k = 0; k < 1000 && mock.calls('queueRelease').length === 0; k++) {
       gc();
       await new Promise((resolve) => setTimeout(resolve, 10));
     }`,
    { NODE_OPTIONS: '--expose-gc' },
  );
  expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/could not release/) });
});

test('a host task is ordered by an array that it imports', () => {
  using project = Project.linked({
    'data.ts': 'export const data = new Int32Array(1);',
    'all.ts': "export * from './data';",
    'main.ts': `import * as sycl from 'tsycl';
      import { UrMock } from 'tsycl/mock';
      import { data } from './all';
      const mock = new UrMock({ execute: true, events: 'manual' });
      const q = new sycl.Queue();
      q.singleTask(() => void (data[0] = 7));
      q.submit((h) => h.hostTask(() => { console.log(data[0]); process.exit(); }));
      setInterval(() => mock.readyEvents().forEach((event) => mock.complete(event)), 20);`,
  });
  const { stdout } = project.run(process.execPath, [require.resolve('tsx/cli'), 'main.ts']);
  expect(stdout).toBe('7\n');
});
