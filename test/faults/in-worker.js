const { isMainThread, Worker } = require('node:worker_threads');

if (isMainThread) {
  new Worker(__filename).on('error', () => {});
  require('node:timers').setTimeout(() => console.log('still alive'), 20_000);
} else {
  const sycl = require('tsycl');
  new sycl.Queue().parallelFor(4, function inWorker(i) {
    sycl.assert(i !== 2);
  });
}
