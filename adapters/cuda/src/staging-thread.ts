/** Copies chunks between pageable memory and pinned slots. It never calls the driver. */
import { performance } from 'node:perf_hooks';
import { parentPort, workerData } from 'node:worker_threads';
import { view } from 'koffi';
import { chunksOf, type Chunk, type ThreadSetup, type Transfer } from './staging-protocol';

/** The device cannot wake a thread. It is usually this close to freeing a slot; if not, the thread naps. */
const SPIN_MS = 1;
const NAP_MS = 0.2;

const { ring, position, started } = workerData as ThreadSetup;
const neverChanges = new Int32Array(new SharedArrayBuffer(4));

function takeStep(chunk: Chunk, { address, toDevice }: Transfer): void {
  const counter = new Int32Array(view(chunk.counter, 4));
  const slot = new Uint8Array(view(chunk.slot, chunk.size));
  const pageable = new Uint8Array(view(address + BigInt(chunk.offset), chunk.size));
  for (const since = performance.now(); Atomics.load(counter, 0) !== (chunk.hostStep | 0);) {
    if (performance.now() - since > SPIN_MS) Atomics.wait(neverChanges, 0, 0, NAP_MS);
  }
  if (toDevice) slot.set(pageable);
  else pageable.set(slot);
  Atomics.store(counter, 0, chunk.hostStep + 1);
}

parentPort!.on('message', (transfer: Transfer) => {
  for (const chunk of chunksOf(transfer, ring)) {
    if (chunk.thread === position) takeStep(chunk, transfer);
  }
});
Atomics.add(started, 0, 1);
