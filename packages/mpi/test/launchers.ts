import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ModuleKind, ScriptTarget, transpileModule } from 'typescript';
import { Project, ROOT } from '../../../test/support/project';

/** Both stay on this machine, with shared memory for messages and loopback for starting up. */
const LAUNCHERS = {
  'Open MPI': {
    program: 'mpirun.openmpi',
    args: '--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0',
  },
  MPICH: {
    program: 'mpirun.mpich',
    args: '-launcher fork -hosts localhost -iface lo -genv UCX_TLS self,sm',
  },
};

export type Mpi = keyof typeof LAUNCHERS;

export interface Outcome {
  status: number | null;
  stderr: string;
  /** What each rank wrote with `report`. */
  reports: () => Record<string, never>[];
}

/** The fixtures and the examples as JavaScript, since ts-node in every rank would be slow. */
export class Programs {
  private readonly project = Project.linked();
  private runs = 0;

  constructor() {
    const examples = ['heat', 'n-body', 'conjugate-gradient', 'support'].map(
      (name) => `examples/${name}`,
    );
    const fixtures = ['cases', 'failures', 'hemmed-heap'].map(
      (name) => `packages/mpi/test/fixtures/${name}`,
    );
    const compilerOptions = { module: ModuleKind.CommonJS, target: ScriptTarget.ES2022 };
    for (const path of [...examples, ...fixtures]) {
      const source = readFileSync(join(ROOT, `${path}.ts`), 'utf8');
      this.project.write({
        [`${path}.js`]: transpileModule(source, { compilerOptions }).outputText,
      });
    }
  }

  /** Without an MPI, the program is started by itself. */
  run(
    mpi: Mpi | undefined,
    ranks: number,
    backend: string,
    fixture: string,
    ...args: string[]
  ): Outcome {
    const prefix = `report-${this.runs++}`;
    const env = { TSYCL_DEVICE_SELECTOR: backend, REPORT_PREFIX: prefix };
    const command = [process.execPath, `packages/mpi/test/fixtures/${fixture}.js`, ...args];
    if (mpi)
      command.unshift(
        LAUNCHERS[mpi].program,
        ...LAUNCHERS[mpi].args.split(' '),
        '-n',
        String(ranks),
      );
    // On SIGTERM mpirun ends its ranks, so a job that hangs leaves none behind.
    const { status, stderr } = this.project.run('timeout', ['120', ...command], env);
    const read = (rank: number) =>
      JSON.parse(readFileSync(this.project.file(`${prefix}-${rank}.json`), 'utf8'));
    return {
      status,
      stderr,
      reports: () => Array.from({ length: ranks }, (_, rank) => read(rank)),
    };
  }

  dispose() {
    this.project[Symbol.dispose]();
  }
}

/** Defines tests for one MPI, or a visible skip where it is not installed. */
export function describeMpi(mpi: Mpi, define: () => void) {
  describe(`under ${mpi}`, () => {
    const { program } = LAUNCHERS[mpi];
    const { error } = spawnSync(program, ['--version']);
    if (!error) return define();
    if (process.env.CI) throw error;
    process.stderr.write(`Skipping tests under ${mpi}: there is no ${program}\n`);
    test.skip(`needs ${program}`, () => {});
  });
}
