// Runs a kernel of a saved bundle, with every adapter call traced.
const sycl = require('tsycl');

async function main(path) {
  const q = new sycl.Queue();
  const bundle = sycl.loadKernelBundle(q.context, path);
  const [y, x] = [Float32Array.of(1, 2, 3), Float32Array.of(10, 20, 30)];
  await q.parallelFor(3, bundle.getKernel('saxpy').with(y, x, 0.5));
  console.log(JSON.stringify([...y]));
}

sycl.configure({ layers: ['tracing'] });
void main(process.argv[2]);
