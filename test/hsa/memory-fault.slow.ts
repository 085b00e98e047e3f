import { runForked } from 'tsycl/mock';
import { describeEachBackend } from '../support/devices';
import { Project } from '../support/project';

const { saveCodeObject } = require('./fixtures/vector-add');

const project = new Project();
afterAll(() => project[Symbol.dispose]());

describeEachBackend((device) => {
  const path = project.file(`${device.backend}.bundle`);
  const fork = (...args: string[]) =>
    runForked('./fixtures/memory-fault.js', {
      args: [path, ...args],
      env: { TSYCL_DEVICE_SELECTOR: `${device.backend}:${device.has('gpu') ? 'gpu' : '*'}` },
    });
  beforeAll(() => saveCodeObject(device, path));

  test('a write far out of bounds prints a report, and the process dies by SIGABRT', async () => {
    const { signal, stdout, stderr } = await fork();
    const base = BigInt(/c is at (\d+)/.exec(stdout)![1]);
    const address = `0x${(base + 4n * (2n ** 30n + 70n)).toString(16)}`;
    const reason = 'index 1073741894 is out of bounds for c of length 4096';
    expect(stderr).toContain('Queue 0, packet 0 (stopped, reason: MEMORY_VIOLATION)');
    expect(stderr).toContain(`agent:     ${device.name}`);
    expect(stderr).toContain('kernel:    vector_add_memory_fault\n');
    expect(stderr).toContain(`address:   ${address}\n  reason:    ${reason}\n  work-item: (70)\n`);
    expect(stderr).toMatch(/source: +.*vector-add\.js:17\n.*c\[i === 70/);
    expect(stderr).toMatch(/^Memory access fault by GPU node-1 \(Agent handle: 0x\w+\) on /m);
    expect(stderr).toContain(`on address ${address}. Reason: ${reason}.\n`);
    expect(stdout).not.toContain('survived');
    expect(signal).toBe('SIGABRT');
  });

  test('a listener for SIGABRT runs, the signal stays 1, and the idle queue lets it exit', async () => {
    const { exitCode, stdout, stderr } = await fork('listens');
    expect(stderr).toContain('Memory access fault');
    expect(stdout).toMatch(/listener ran\nsignal is 1\n$/);
    expect(exitCode).toBe(0);
  });
});
