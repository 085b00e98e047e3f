import { setTimeout } from 'node:timers/promises';
import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

describeBackend('cuda', (device) => {
  test('large transfers of any size arrive whole, on several queues, awaited or not', async () => {
    const queues = [false, true].map((inOrder) => new sycl.Queue({ device, inOrder }));
    const words = new Int32Array(20_000_000);
    for (let i = 0; i < words.length; i++) words[i] = Math.imul(i, 2654435761);
    const bytes = new Uint8Array(words.buffer);
    const memories = queues.map((q) => sycl.mallocDevice(Uint8Array, bytes.length, q));
    // The first starts the copying threads.
    await queues[0].copy(bytes, memories[0]);
    await setTimeout(500);
    for (const [round, size] of [2 ** 23, 2 ** 23 + 1, 79_999_991, 30_000_001].entries()) {
      const sources = queues.map((_, k) => bytes.subarray(round + k, round + k + size));
      const targets = queues.map(() => new Uint8Array(size + 2).fill(7));
      queues.forEach((q, k) => {
        q.copy(sources[k], memories[k].subarray(3));
        q.copy(memories[k].subarray(3, 3 + size), targets[k].subarray(1));
      });
      for (const q of queues) await (round % 2 ? q.waitSync() : q.wait());
      targets.forEach((target, k) => {
        expect(Buffer.compare(target.subarray(1, -1), sources[k])).toBe(0);
        expect([target[0], target[size + 1]]).toEqual([7, 7]);
      });
    }
    memories.forEach(sycl.free);
  });
});
