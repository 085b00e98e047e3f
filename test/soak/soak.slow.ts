import { runForked } from 'tsycl/mock';
import { describeEachBackend } from '../support/devices';

describeEachBackend(({ backend }) => {
  test('mixed commands with nothing disposed stay right, and leave no handle', async () => {
    const { exitCode, stdout, stderr } = await runForked('./soak.js', {
      args: [backend, '10000', '--no-dispose'],
      env: { NODE_OPTIONS: '--expose-gc' },
      timeoutMs: 280_000,
    });
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
    expect(stdout).toContain('10000');
  });
});
