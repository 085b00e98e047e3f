// Plain typed arrays to and from the GPU, against pageable cudaMemcpy.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds } from '../timing';

const BYTES = 256 * 2 ** 20;
const METHOD = { launches: 1, batches: 9 };

export const group: Group = { backends: ['cuda'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  using peer = await Peer.build('nvcc -O3 -arch=native', 'transfer.cu');
  const theirs = peer.run(BYTES, METHOD.launches, METHOD.batches);
  assert.strictEqual(theirs.equal, 1, "the peer's copy differs");

  await using q = new sycl.Queue({ device, inOrder: true });
  const source = new Int32Array(BYTES / 4);
  for (let i = 0; i < source.length; i++) source[i] = Math.imul(i, 2654435761);
  const target = new Int32Array(source.length);
  const memory = sycl.mallocDevice(Int32Array, source.length, q);
  const upload = await medianSeconds(q, METHOD, () => q.copy(source, memory));
  const download = await medianSeconds(q, METHOD, () => q.copy(memory, target));
  sycl.free(memory);
  assert.ok(Buffer.from(source.buffer).equals(Buffer.from(target.buffer)), 'the copy differs');

  const row = (name: string, ours: number, peerName: string, seconds: number): Row => ({
    name,
    unit: 'GB/s',
    tsycl: BYTES / ours / 1e9,
    peer: { name: peerName, value: BYTES / seconds / 1e9 },
  });
  return [
    {
      ...row('upload 256 MB', upload, 'pageable cudaMemcpy', theirs.upload),
      target: { ratio: 1.3 },
    },
    row('upload 256 MB', upload, 'pinned cudaMemcpy', theirs.pinned),
    row('download 256 MB', download, 'pageable cudaMemcpy', theirs.download),
  ];
}
