import * as sycl from 'tsycl';
import { saxpy } from './saxpy';

async function main() {
  const q = new sycl.Queue();
  const x = Float32Array.from({ length: 100_000 }, (_, i) => i);
  const y = new Float32Array(x.length).fill(1);
  await saxpy(q, 2, x, y);
  console.log(`${q.device.name}: y = ${y.slice(0, 4).join(', ')}, …`);
}

main();
