/** Dawn polls the device on every turn of the event loop. Sleeping between turns spares a core. */
import { performance } from 'node:perf_hooks';

/** Short work is not delayed. */
const BUSY_MS = 1;
const NAP_MS = 0.2;

const never = new Int32Array(new SharedArrayBuffer(4));
let waits = 0;
let lastNews = 0;
let turning = false;

export async function napWhileWaiting<T>(answer: Promise<T>): Promise<T> {
  waits++;
  lastNews = performance.now();
  if (!turning) turn();
  try {
    return await answer;
  } finally {
    waits--;
    lastNews = performance.now();
  }
}

function turn(): void {
  turning = waits > 0;
  if (!turning) return;
  if (performance.now() - lastNews > BUSY_MS) Atomics.wait(never, 0, 0, NAP_MS);
  setImmediate(turn);
}
