// One message says what to dispatch. The packets themselves go through shared memory.
const { parentPort } = require('node:worker_threads');
const hsa = require('tsycl/hsa');

parentPort.on('message', ({ queue, symbol, counts, first, count, ready, done }) => {
  const producer = new hsa.QueueProducer(queue);
  const completionSignal = hsa.Signal.from(done);
  const notReady = hsa.Signal.from(ready);
  notReady.subtract(1);
  notReady.waitSync('eq', 0);
  for (let k = first; k < first + count; k++)
    producer.dispatch(symbol, { grid: 1, group: 1, args: [counts, k], completionSignal });
});
