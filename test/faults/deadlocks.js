const sycl = require('tsycl');

const SCENARIOS = {
  async accessor(q) {
    const buffer = new sycl.Buffer(Int32Array, 1);
    await buffer.hostAccess();
    await q.fill(buffer, 2);
  },
  async task(q) {
    const data = new Int32Array(1);
    await q.submit((h) => h.hostTask(() => q.fill(data, 1)));
  },
  async disposal() {
    const buffer = new sycl.Buffer(Int32Array, 1);
    await buffer.hostAccess('read');
    await buffer.dispose();
  },
  async ownQueue(q) {
    await q.submit((h) => h.hostTask(() => q.wait()));
  },
};

void SCENARIOS[process.argv[2]](new sycl.Queue());
