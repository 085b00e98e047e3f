import type { Mpi, Programs } from './launchers';

const CASES = ['examples', 'stencil', 'transpose', 'world', 'waiting'];

/** Tests of one job that runs all the ordinary cases. */
export function testCases(programs: Programs, mpi: Mpi | undefined, size: number, backend: string) {
  describe(`${size} ${size === 1 ? 'rank' : 'ranks'} on ${backend}`, () => {
    let reports: Record<string, never>[];
    const eachRank = (name: string, check: (value: Record<string, never>, rank: number) => void) =>
      reports.forEach((report, rank) => check(report[name], rank));

    beforeAll(() => {
      const outcome = programs.run(mpi, size, backend, 'cases', ...CASES);
      if (outcome.status !== 0) throw new Error(`Status ${outcome.status}:\n${outcome.stderr}`);
      reports = outcome.reports();
    });

    test('the examples give the answer of a single device', () =>
      eachRank('examples', ({ heat, nBody, conjugateGradient }) => {
        expect(heat).toBe(0);
        expect(nBody).toBeLessThan(1e-6);
        expect(conjugateGradient).toBeLessThan(1e-9);
      }));

    test('a stencil step exchanges its halo rows, a rank holds its share, and the dry run agrees', () =>
      eachRank('stencil', ({ real, planned }, rank) => {
        const halo = 40 * (Number(rank > 0) + Number(rank < size - 1));
        const allocatedBytes = 2 * ((48 * 40) / size + halo);
        const afterSteps = { sentBytes: 3 * halo, receivedBytes: 3 * halo, allocatedBytes };
        expect(real).toMatchObject({ afterSteps, values: [8] });
        expect(planned).toEqual({ ...(real as object), values: [0] });
      }));

    test('stripes of columns cross between ranks of two devices, into a plain array', () =>
      eachRank('transpose', (cells) => expect(cells).toEqual([...Array(35).keys()])));

    test('world sends, broadcasts, gathers and reduces', () =>
      eachRank('world', (report, rank) => {
        const ranks = [...Array(size).keys()];
        const previous = (rank + size - 1) % size;
        expect(report).toEqual({
          localRank: rank,
          takesItsTurn: true,
          ring: [previous],
          news: [size - 1],
          gathered: rank === 0 ? ranks.flatMap((each) => Array(each).fill(each)) : undefined,
          sums: [(size * (size + 1)) / 2, true],
          greatest: 3,
          least: '0,NaN',
          digits: '1234'.slice(0, size),
          buffer: [size, 2 * size],
          mismatch: `Rank ${previous} sent Float32Array(3), where rank ${rank} expected Int32Array(3).`,
          refusal: `send() needs a rank from 0 to ${size - 1}, not ${size}.`,
        });
      }));

    test('timers run while a rank waits', () => expect(reports.at(-1)!.waiting).toBe(true));
  });
}

/** How a rank fails, and what the job must then print. */
export const FAILURES = {
  assert: /Assertion `!asserts` failed/,
  fault: /rank 1 of \d failed: KernelFault: .*failures\.js:\d+: index 1\d\d is out of bounds/,
  throw: /rank 1 of \d failed: Error: The input is missing/,
  'throw-in-using': /rank 1 of \d failed: Error: The input is missing/,
  'caught-throw-in-using': /The input is missing/,
  combiner: /rank 1 of \d failed: Error: The values do not fit/,
  return: /Rank 1 has ended, while rank \d waits on it/,
  kill: /Rank 1 kills itself/,
};

export function testFailure(
  programs: Programs,
  mpi: Mpi,
  size: number,
  how: keyof typeof FAILURES,
) {
  test(`a rank's ${how} ends the job of ${size}`, () => {
    const { status, stderr } = programs.run(mpi, size, 'reference', 'failures', how);
    expect(stderr).toMatch(FAILURES[how]);
    expect(stderr).not.toContain('finished');
    // 124 would be the time limit's.
    expect([0, 124, null]).not.toContain(status);
  });
}
