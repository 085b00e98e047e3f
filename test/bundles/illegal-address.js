// A foreign kernel writes where no memory is. Prints how it, and a later command, ended.
const sycl = require('tsycl');

async function main() {
  const q = new sycl.Queue();
  const text = 'extern "C" __global__ void wild(int *p) { p[1LL << 40] = 1; }';
  const wild = sycl
    .build(sycl.createKernelBundleFromSource(q.context, 'cuda', text))
    .getKernel('wild');
  const data = new Int32Array(1);
  for (const submit of [
    () => q.singleTask(wild.with(data)),
    () => q.parallelFor(1, (i) => void (data[i] = 1)),
  ]) {
    try {
      await submit();
      console.log('complete');
    } catch (error) {
      console.log(`${error.code}: ${error.message.split('\n')[0]}`);
    }
  }
}

void main();
