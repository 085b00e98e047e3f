import * as hsa from 'tsycl/hsa';
import { describeEachBackend } from '../support/devices';
import { Project } from '../support/project';

const { N, prepare, saveCodeObject } = require('./fixtures/vector-add');

const project = new Project();
afterAll(() => project[Symbol.dispose]());

describeEachBackend((device) => {
  const path = project.file(`${device.backend}.bundle`);
  beforeAll(() => saveCodeObject(device, path));

  test.each(['wait', 'waitSync'])('a packet written field by field adds (%s)', async (wait) => {
    const { queue, signal, c, ring } = prepare(hsa.getAgent(device), path, 'vector_add.kd');
    expect(await signal[wait]('eq', 0, { timeoutMs: 5 })).toBe(1n);
    expect(queue.loadReadIndex()).toBe(0n);
    ring();
    expect(await signal[wait]('lt', 1)).toBe(0n);
    expect([...c]).toEqual(Array.from({ length: N }, (_, i) => 4 * i - 7));
    expect(queue.loadReadIndex()).toBe(1n);
    expect(new Uint8Array(queue.packets)[0]).toBe(hsa.PacketType.INVALID);
    queue.destroy();
  });
});
