// Alternates launches that fail with launches that do not, and prints how each one ended.
const sycl = require('tsycl');

async function main() {
  const q = new sycl.Queue();
  const data = new Int32Array(4);
  const plain = sycl.kernel((i, at) => void (data[at] = 1));
  const asserting = sycl.kernel((i, at) => {
    sycl.assert(at !== 3);
    data[at] = 1;
  });
  const calls = [0, 7, 1].map((at) => plain.with(at));
  calls.push(...[0, 3, 1, 9, 2].map((at) => asserting.with(at)));
  const outcomes = [];
  for (const call of calls) {
    const fault = await q.parallelFor(1, call).catch((error) => error);
    outcomes.push(fault ? (fault.expression ?? fault.index ?? fault.message) : 'ok');
  }
  console.log(JSON.stringify({ outcomes, data: [...data] }));
}

sycl.configure(JSON.parse(process.argv[2]));
void main();
