import { FAILURES, testCases, testFailure } from './expectations';
import { describeMpi, Programs } from './launchers';

jest.setTimeout(150_000);
const programs = new Programs();
afterAll(() => programs.dispose());

for (const mpi of ['Open MPI', 'MPICH'] as const) {
  describeMpi(mpi, () => {
    for (const size of [1, 2, 3, 4]) testCases(programs, mpi, size, 'cpu');
    testCases(programs, mpi, 2, 'opencl');
    for (const how of Object.keys(FAILURES)) testFailure(programs, mpi, 3, how as never);

    test('a message of over 2 GiB arrives whole', () => {
      const { status, stderr, reports } = programs.run(mpi, 2, 'reference', 'cases', 'huge');
      expect({ status, stderr }).toMatchObject({ status: 0 });
      expect(reports()).toEqual([{ huge: true }, { huge: true }]);
    });
  });
}
