import { join } from 'node:path';
import { ROOT, type Project } from '../../../test/support/project';

const BIN = join(ROOT, 'bin/tsycl.js');

/** Runs the command in the project, on the reference device unless `env` or `args` say otherwise. */
export function tsycl(project: Project, args: string[], env: Record<string, string> = {}) {
  const all = { TSYCL_DEVICE_SELECTOR: 'reference', ...env };
  const result = project.run(process.execPath, [BIN, ...args], all);
  return { ...result, json: () => JSON.parse(result.stdout) };
}

/** Four round trips of a plain array, then a chain of named kernels, a copy and a host task. */
export const TRACED_PROGRAM = `const sycl = require('tsycl');
(async () => {
  const q = new sycl.Queue({ inOrder: true });
  const field = new Float32Array(256), parts = new Float32Array(256);
  const kept = sycl.mallocDevice(Float32Array, 256, q);
  const step = sycl.kernel((i, field) => void field[i]++, { name: 'step "a\\\\b"' });
  for (let k = 0; k < 4; k++) await q.parallelFor(256, step.with(field));
  for (let k = 0; k < 4; k++) await q.parallelFor(64, step.with(parts.subarray(64 * k, 64 * k + 64)));
  for (let k = 0; k < 40; k++) q.parallelFor(256, step.with(kept));
  q.parallelFor(256, (i) => void (parts[i] = kept[i]));
  await q.submit((h) => h.hostTask(() => console.log(field[0], parts[0])));
})();
`;
