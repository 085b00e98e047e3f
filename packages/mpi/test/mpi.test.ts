// A few jobs. matrix.check.ts has every combination.
import { testCases, testFailure } from './expectations';
import { describeMpi, Programs } from './launchers';

const programs = new Programs();
afterAll(() => programs.dispose());

describe('without mpirun', () => testCases(programs, undefined, 1, 'reference'));

describeMpi('Open MPI', () => testCases(programs, 'Open MPI', 2, 'reference'));

describeMpi('MPICH', () => {
  testFailure(programs, 'MPICH', 2, 'fault');

  test('starting MPI leaves alone a heap that cannot grow', () => {
    const { status, stderr } = programs.run('MPICH', 1, 'reference', 'hemmed-heap');
    expect({ status, stderr }).toMatchObject({ status: 0 });
  });
});
