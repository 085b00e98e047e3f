import { ChildProcess } from 'node:child_process';
import { runForked } from 'tsycl/mock';

test.each(['tsx', 'ts-node'] as const)('%s runs a .ts file beside the test', async (loader) => {
  const options = { loader, args: ['$HOME "you"'], env: { GREETING: 'hello' } };
  expect(await runForked('./fixtures/greets.ts', options)).toEqual({
    exitCode: 3,
    signal: null,
    stdout: 'hello $HOME "you"\n',
    stderr: 'leaving\n',
    timedOut: false,
  });
});

test('an abort gives its signal, in a child that may write no core file', async () => {
  expect(await runForked('fixtures/aborts.js', { cwd: __dirname })).toMatchObject({
    exitCode: null,
    signal: 'SIGABRT',
    stdout: 'core limit 0\n',
  });
});

test('a child that runs past the time limit is killed', async () => {
  const result = await runForked('./fixtures/spins.js', { timeoutMs: 200 });
  expect(result).toMatchObject({ signal: 'SIGKILL', timedOut: true });
});

test('a child that outlasts the kill is not waited for', async () => {
  const kill = jest.spyOn(ChildProcess.prototype, 'kill').mockReturnValue(true);
  try {
    const result = await runForked('./fixtures/spins.js', { timeoutMs: 200 });
    expect(result).toMatchObject({ exitCode: null, timedOut: true });
  } finally {
    const [child] = kill.mock.contexts as ChildProcess[];
    kill.mockRestore();
    child.kill('SIGKILL');
  }
});

test('a missing file or a bad limit is refused', async () => {
  await expect(runForked('./absent.ts')).rejects.toThrow(/finds no file .*test.absent\.ts or /);
  await expect(runForked('./fixtures/spins.js', { timeoutMs: NaN })).rejects.toThrow(/timeoutMs/);
});

test.each([
  [{ timeout: 5 }, /Unknown option "timeout"/],
  [['an argument'], /must be an object/],
  [{ args: 'abc' }, /list of strings/],
  [{ cwd: `${__dirname}/absent` }, /finds no directory/],
])('the options %j are refused', async (options, message) => {
  await expect(runForked('./fixtures/greets.ts', options as never)).rejects.toThrow(message);
});
