// A few jobs. matrix.check.ts has every combination.
import { testCases, testFailure } from './expectations';
import { describeMpi, Programs } from './launchers';

const programs = new Programs();
afterAll(() => programs.dispose());

describe('without mpirun', () => testCases(programs, undefined, 1, 'reference'));

describeMpi('Open MPI', () => {
  testCases(programs, 'Open MPI', 3, 'reference');
  testFailure(programs, 'Open MPI', 2, 'fault');
});

describeMpi('MPICH', () => {
  testCases(programs, 'MPICH', 2, 'reference');
  testFailure(programs, 'MPICH', 2, 'throw-in-using');
});
