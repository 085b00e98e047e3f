import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { runTask } from '../children';
import { DEVICE_OPTION, selecting, UsageError, type Command } from '../command';
import { duration, table } from '../format';
import { describeAbsent, takeInventory } from '../inventory';

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 86_400;

export const doctor: Command = {
  summary: 'Build and run kernels on each device, and check their results',
  options: {
    device: DEVICE_OPTION,
    timeout: { value: 'SECONDS', help: `For each device; by default ${DEFAULT_TIMEOUT_SECONDS}` },
  },
  async run({ values }) {
    const timeoutSeconds = Number(values.timeout ?? DEFAULT_TIMEOUT_SECONDS);
    if (
      !Number.isInteger(timeoutSeconds) ||
      timeoutSeconds < 1 ||
      timeoutSeconds > MAX_TIMEOUT_SECONDS
    )
      throw new UsageError(`--timeout takes a whole number from 1 to ${MAX_TIMEOUT_SECONDS}.`);
    Object.assign(process.env, selecting(values.device));
    const { devices, absent } = takeInventory();
    const results = [];
    for (const { selector, device } of devices.filter(({ device }) => device.selected)) {
      const began = performance.now();
      const problem = await problemOf(selector, timeoutSeconds);
      const milliseconds = Math.round(performance.now() - began);
      results.push({ selector, name: device.info.name, ok: !problem, problem, milliseconds });
    }
    const failed = results.filter(({ ok }) => !ok);
    const rows = results.map(({ selector, name, ok, milliseconds }) => [
      ok ? 'ok' : 'FAILED',
      selector,
      name,
      duration(milliseconds * 1000),
    ]);
    const problems = failed.map(({ selector, problem }) => `\n${selector}: ${problem}`);
    return {
      text: [table(rows), ...problems, ...describeAbsent(absent)].join('\n'),
      data: { ok: failed.length === 0, devices: results, absent },
      status: failed.length === 0 ? 0 : 1,
    };
  },
};

/** Undefined if the device works. */
async function problemOf(selector: string, timeoutSeconds: number): Promise<string | undefined> {
  // A cached binary would hide a compiler that no longer works.
  const cacheDir = mkdtempSync(join(tmpdir(), 'tsycl-doctor-'));
  try {
    await runTask('examine', cacheDir, { env: selecting(selector), timeoutSeconds });
    return undefined;
  } catch (error) {
    return (error as Error).message;
  } finally {
    rmSync(cacheDir, { recursive: true, force: true });
  }
}
