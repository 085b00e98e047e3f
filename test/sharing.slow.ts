import * as fs from 'node:fs';
import { runForked } from 'tsycl/mock';
import { describeEachBackend } from './support/devices';
import { Project, ROOT } from './support/project';

const SQUARES = `
  const sycl = require('tsycl');
  module.exports = async (scale) => {
    const out = new Int32Array(4);
    await new sycl.Queue().parallelFor(4, (i) => { out[i] = scale * i * i; });
    return out.join();
  };
  if (require.main === module) module.exports(Number(process.argv[2])).then(console.log);`;

const squares = (scale: number) => [0, 1, 4, 9].map((square) => scale * square).join();
const upTo = (count: number) => Array.from({ length: count }, (_, k) => k + 1);

describeEachBackend(({ backend, info }) => {
  const env = { TSYCL_DEVICE_SELECTOR: backend, TSYCL_CACHE_DIR: 'mémoire cache' };
  const keepsBinaries = info.imageFormat !== 'wgsl';
  const andRebuild = keepsBinaries ? ', and a spoilt entry is rebuilt' : '';

  test(`eight processes share a cold cache${andRebuild}`, async () => {
    using project = Project.linked({ 'squares.js': SQUARES });
    const expectSquares = async (scale: number) => {
      const options = { cwd: project.path, env, args: [`${scale}`], timeoutMs: 120_000 };
      const result = await runForked(project.file('squares.js'), options);
      expect(result).toMatchObject({ exitCode: 0, stdout: `${squares(scale)}\n` });
    };
    await Promise.all(upTo(8).map(expectSquares));

    if (!keepsBinaries) return;
    const folder = project.file(`${env.TSYCL_CACHE_DIR}/kernels`);
    const entries = fs.readdirSync(folder).map((name) => `${folder}/${name}`);
    expect(entries.length).toBeGreaterThan(0);
    expect(entries.filter((entry) => !entry.endsWith('.bin'))).toEqual([]);
    const cut = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);
    const corrupt = (bytes: Buffer) => bytes.fill(0xcc, bytes.length >> 1);
    for (const spoil of [cut, corrupt]) {
      const spoilt = entries.map((entry) => spoil(fs.readFileSync(entry)));
      entries.forEach((entry, k) => fs.writeFileSync(entry, spoilt[k]));
      await expectSquares(2);
      expect(entries.some((entry, k) => !fs.readFileSync(entry).equals(spoilt[k]))).toBe(true);
    }
  }, 240_000);

  test('a cache folder that is full only costs speed', () => {
    using project = Project.linked({ 'squares.js': SQUARES });
    // A test cannot fill a disk.
    const result = project.script(
      `const fs = require('node:fs');
       const { writeFileSync } = fs;
       fs.writeFileSync = (path, data, options) => {
         if (!String(path).includes('mémoire')) return writeFileSync(path, data, options);
         writeFileSync(path, data.slice(0, 10), options);
         throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
       };
       console.log(await require('./squares.js')(1));`,
      env,
    );
    expect(result).toMatchObject({ status: 0, stdout: `${squares(1)}\n` });
    const folder = project.file(`${env.TSYCL_CACHE_DIR}/kernels`);
    expect(fs.existsSync(folder) ? fs.readdirSync(folder) : []).toEqual([]);
  });

  test('four worker threads and the main one start the driver and run kernels at once', () => {
    using project = Project.linked({
      'squares.js': SQUARES,
      'together.js': `const squares = require('./squares.js');
        module.exports = ({ arrived, scale }) => {
          Atomics.add(arrived, 0, 1);
          while (Atomics.load(arrived, 0) < 5);
          return squares(scale);
        };`,
      'worker.js': `const { parentPort, workerData } = require('node:worker_threads');
        require('./together.js')(workerData).then((text) => parentPort.postMessage(text));`,
    });
    const result = project.script(
      `const { Worker } = require('node:worker_threads');
       const arrived = new Int32Array(new SharedArrayBuffer(4));
       const inWorker = (scale) => new Promise((resolve) =>
         new Worker('./worker.js', { workerData: { arrived, scale } }).on('message', resolve));
       const all = [...[1, 2, 3, 4].map(inWorker), require('./together.js')({ arrived, scale: 5 })];
       console.log((await Promise.all(all)).join(' '));`,
      env,
    );
    const stdout = `${upTo(5).map(squares).join(' ')}\n`;
    expect(result).toMatchObject({ signal: null, status: 0, stdout });
  });
});

const onLinux = process.platform === 'linux' ? describe : describe.skip;

onLinux('the lock around drivers, which only Linux has,', () => {
  const ur = `require(${JSON.stringify(`${ROOT}/packages/ur`)})`;

  test('lets a worker be terminated while it holds it and its own worker waits', () => {
    using project = Project.linked({
      'holder.js': `const { parentPort, Worker } = require('node:worker_threads');
        ${ur}.keepingSignalHandlers(() => {
          const started = new Int32Array(new SharedArrayBuffer(4));
          new Worker('./waiter.js', { workerData: started });
          while (!Atomics.load(started, 0));
          Atomics.wait(started, 0, 1, 300);
          parentPort.postMessage('inside');
          for (;;);
        });`,
      'waiter.js': `const { keepingSignalHandlers } = ${ur};
        Atomics.store(require('node:worker_threads').workerData, 0, 1);
        keepingSignalHandlers(() => require('node:fs').writeSync(1, 'both inside '));`,
    });
    const { stdout } = project.script(
      `const worker = new (require('node:worker_threads').Worker)('./holder.js');
       await require('node:events').once(worker, 'message');
       await worker.terminate();
       console.log(${ur}.keepingSignalHandlers(() => 'entered'));`,
    );
    expect(stdout).toBe('entered\n');
  });

  test("is done without where Node's permission model denies its file", () => {
    using project = new Project();
    const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '' : 'experimental-';
    const { stdout } = project.run(process.execPath, [
      `--${flag}permission`,
      '--allow-addons',
      `--allow-fs-read=${ROOT}/*`,
      '--print',
      `${ur}.keepingSignalHandlers(() => 'entered')`,
    ]);
    expect(stdout).toBe('entered\n');
  });
});
