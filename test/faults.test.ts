import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as sycl from 'tsycl';
import { runForked } from 'tsycl/mock';
import { describeBackend, describeEachBackend } from './support/devices';

const FAILS = join(__dirname, 'faults/fails.ts');
const MASKING = { adapters: [join(__dirname, 'faults/masking-adapter.js')] };

function lineOf(file: string, text: string) {
  return (
    readFileSync(file, 'utf8')
      .split('\n')
      .findIndex((line) => line.trim().startsWith(text)) + 1
  );
}

const ASSERT_MESSAGE =
  `${FAILS}:${lineOf(FAILS, 'sycl.assert')}: checked: global id: [2,5,0], local id: [0,1,0] ` +
  'Assertion `(value as number) * 1.0 <= Math.max(limits.most, 0)` failed.\n';

function queueWith(device: sycl.Device, settings: sycl.Settings) {
  sycl.configure(settings);
  const q = new sycl.Queue({ device });
  sycl.configure({ onAssert: undefined });
  return q;
}

function faultOf(event: sycl.Event) {
  return event.catch((error) => error) as Promise<sycl.KernelFault>;
}

describeEachBackend((device) => {
  test('a reduction that starts from the identity replaces a failed result', async () => {
    const [q, ones] = [new sycl.Queue({ device }), new Int32Array(8).fill(1)];
    await using total = new sycl.Buffer(Int32Array, 1);
    const sum = (count: number, initializeToIdentity: boolean) =>
      q.parallelFor(count, sycl.reduction(total, 'plus', { initializeToIdentity }), (i, each) => {
        each.combine(ones[i]);
      });
    await expect(sum(9, true)).rejects.toThrow(sycl.KernelFault);
    await expect(sum(8, false)).rejects.toThrow(sycl.KernelFault);
    await sum(8, true);
    expect([...(await total.read())]).toEqual([8]);
  });

  const env = { TSYCL_DEVICE_SELECTOR: device.backend, WRAPPED_BACKEND: device.backend };

  test('a failed assert prints its line and aborts', async () => {
    const result = await runForked(FAILS, { args: ['assert', '{}'], env });
    expect(result).toMatchObject({ signal: 'SIGABRT', stdout: '', stderr: ASSERT_MESSAGE });
  });

  test('without the native-assert aspect, the copier reports the same', async () => {
    const result = await runForked(FAILS, {
      args: ['assert', JSON.stringify(MASKING)],
      env: { ...env, HIDDEN_ASPECTS: 'nativeAssert' },
    });
    expect(result).toMatchObject({ signal: 'SIGABRT', stderr: ASSERT_MESSAGE });
    expect(result.stdout).toContain('AssertInfoCopier');
  });

  test("with onFault: 'abort', a write out of bounds prints its place and aborts", async () => {
    const result = await runForked(FAILS, { args: ['index', '{"onFault":"abort"}'], env });
    expect(result).toMatchObject({ signal: 'SIGABRT', stdout: '' });
    expect(result.stderr.split('\n')[0]).toBe(
      `${FAILS}:${lineOf(FAILS, 'data[i + data[i]]')}: index 32 is out of bounds for data of length 32, in work-item [21]`,
    );
  });

  test('with no host-visible memory, faults are reported, and the next launch is clean', async () => {
    const settings = { ...MASKING, onAssert: 'throw', layers: ['validation', 'leakChecking'] };
    const result = await runForked('faults/recovers.js', {
      args: [JSON.stringify(settings)],
      env: { ...env, HIDDEN_ASPECTS: 'nativeAssert,usmHostAllocations,usmSharedAllocations' },
    });
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
    expect(JSON.parse(result.stdout.trim().split('\n').at(-1)!)).toEqual({
      outcomes: ['ok', 7, 'ok', 'ok', 'at !== 3', 'ok', 9, 'ok'],
      data: [1, 1, 1, 0],
    });
  });

  test("with onAssert: 'throw', the wait rejects with the fields of the message", async () => {
    const q = queueWith(device, { onAssert: 'throw' });
    const data = Int32Array.of(1, 1, 0, 1);
    const positive = sycl.kernel(
      (i: number) => {
        sycl.assert(data[i] > 0);
      },
      { name: 'positive' },
    );
    const fault = await faultOf(q.parallelFor(4, positive));
    const line = lineOf(__filename, 'sycl.assert(data[i] > 0)');
    expect(fault).toBeInstanceOf(sycl.KernelFault);
    expect(fault).toMatchObject({
      message: `${__filename}:${line}: positive: global id: [2,0,0], local id: [0,0,0] Assertion \`data[i] > 0\` failed.`,
      file: __filename,
      line,
      function: 'positive',
      expression: 'data[i] > 0',
      globalId: [2],
    });
  });
});

describeBackend('reference', (device) => {
  test('the expression is the same under ts-node', async () => {
    const env = { TSYCL_DEVICE_SELECTOR: 'reference' };
    const result = await runForked(FAILS, { args: ['assert', '{}'], env, loader: 'ts-node' });
    expect(result).toMatchObject({ signal: 'SIGABRT', stderr: ASSERT_MESSAGE });
  });

  test('an assert in a worker thread aborts the process', async () => {
    const env = { TSYCL_DEVICE_SELECTOR: 'reference' };
    const result = await runForked('faults/in-worker.js', { env });
    expect(result).toMatchObject({ signal: 'SIGABRT', stdout: '' });
    expect(result.stderr).toMatch(
      /in-worker\.js:9: inWorker: global id: \[2,0,0\].* `i !== 2` failed\.\n$/,
    );
  });

  test("node:assert's condition is reported on one line, and a throw by its message", async () => {
    const q = queueWith(device, { onAssert: 'throw' });
    const asserts = q.parallelFor(2, (i) => {
      assert(
        [1, 0][i] === 1 || // a comma, and a bracket )
          i > 1,
        'never, (ever',
      );
    });
    const throws = q.parallelFor(2, (i) => {
      if (i === 1) throw new Error('too far');
    });
    expect((await faultOf(asserts)).expression).toBe(
      '[1, 0][i] === 1 || // a comma, and a bracket ) i > 1',
    );
    expect(await faultOf(throws)).toMatchObject({ expression: 'too far', globalId: [1] });
  });

  test("with onAssert: 'off', asserts are compiled out", async () => {
    const data = new Int32Array(2);
    const run = (q: sycl.Queue) =>
      q.parallelFor(2, (i) => {
        sycl.assert(i < 0);
        data[i] = 5;
      });
    expect((await faultOf(run(queueWith(device, { onAssert: 'throw' })))).expression).toBe('i < 0');
    await run(queueWith(device, { onAssert: 'off' }));
    expect([...data]).toEqual([5, 5]);
  });

  test('a kernel that ran on what a failed one left does not abort in its place', async () => {
    const q = new sycl.Queue({ device });
    const data = new Int32Array(2);
    q.parallelFor(1, (i) => void (data[i + 2] = 1));
    const fault = await faultOf(q.parallelFor(1, (i) => sycl.assert(data[i] === 1)));
    expect(fault).toMatchObject({ array: 'data', index: 2 });
  });
});
