// Three examples, unchanged, over the ranks of an MPI job:
//   mpirun -n 4 npx ts-node examples/distributed.ts
import * as mpi from 'tsycl/mpi';
import { conjugateGradient } from './conjugate-gradient';
import { heat } from './heat';
import { nBody } from './n-body';

async function main(): Promise<void> {
  const { rank, size } = mpi.world;
  for (const example of [heat, nBody, conjugateGradient]) {
    const q = new mpi.Queue();
    const summary = await example(q);
    const [{ peakBytes, sentBytes }] = q.counters();
    if (rank > 0) continue;
    console.log(`${size} × ${q.device.name}: ${summary}`);
    console.log(`  Rank 0 held at most ${peakBytes} bytes, and sent ${sentBytes}.`);
  }
}

void main();
