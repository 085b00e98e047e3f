// Oclgrind simulates an OpenCL 1.2 device, and reports bad accesses, races and divergent barriers on stderr.
import { existsSync } from 'node:fs';
import { runForked } from 'tsycl/mock';
import { Project } from '../../../test/support/project';

const LIBRARY = process.env.OCLGRIND_ICD ?? '/usr/lib/oclgrind/liboclgrind-rt-icd.so';
const TIMEOUT_MS = 240_000;

async function simulate(fixture: string, ...args: string[]) {
  using folder = new Project().write({ 'oclgrind.icd': LIBRARY });
  const { stdout, stderr, exitCode } = await runForked(`fixtures/${fixture}.js`, {
    args,
    timeoutMs: TIMEOUT_MS,
    env: {
      OCL_ICD_VENDORS: folder.path,
      OCL_ICD_FILENAMES: undefined,
      TSYCL_CACHE_DIR: folder.file('cache'),
      OCLGRIND_DATA_RACES: '1',
      // It lacks some of the intrinsics that LLVM's optimiser brings in.
      OCLGRIND_BUILD_OPTIONS: '-cl-opt-disable',
    },
  });
  const complaints = stderr.replace(/^\d+ warnings? generated\.\n/gm, '');
  return { complaints, exitCode, outcome: JSON.parse(stdout.trim().split('\n').at(-1) || '{}') };
}

const installed = existsSync(LIBRARY) || !!process.env.CI;
if (!installed) process.stderr.write(`Skipping the Oclgrind check: ${LIBRARY} was not found\n`);

(installed ? describe : describe.skip)('under Oclgrind', () => {
  test('a race is reported', async () => {
    const { complaints } = await simulate('racy-kernel');
    expect(complaints).toMatch(/data race at global memory/);
  });

  test(
    'the conformance suite is clean',
    async () => {
      const { complaints, exitCode, outcome } = await simulate('small-conformance');
      expect({ complaints, exitCode, failed: outcome.failed }).toEqual({
        complaints: '',
        exitCode: 0,
        failed: [],
      });
      expect(outcome.passed.length).toBeGreaterThan(3 * outcome.tooLarge.length);
    },
    TIMEOUT_MS,
  );

  test(
    'a group stays together through faults and missed barriers',
    async () => {
      const { complaints, outcome } = await simulate('barrier-programs', '60');
      expect({ complaints, differences: outcome.differences }).toEqual({
        complaints: '',
        differences: [],
      });
      expect(outcome.faults).toBeGreaterThan(10);
      expect(outcome.faults).toBeLessThan(50);
    },
    TIMEOUT_MS,
  );
});
