/** Child processes, in which users' programs and drivers can crash without harm. */
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export interface Ending {
  readonly exitCode: number | null;
  readonly signal: NodeJS.Signals | null;
}

interface TaskOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly nodeFlags?: readonly string[];
  readonly timeoutSeconds?: number;
}

type Reply = { result: unknown } | { error: string };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Waits for the child, which gets the signals that are sent to this process meanwhile. */
export async function endOf(child: ChildProcess): Promise<Ending> {
  const forward = (signal: NodeJS.Signals): void => {
    // A terminal sends its Ctrl-C to the child too.
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);
  try {
    const [exitCode, signal] = await once(child, 'close');
    return { exitCode, signal };
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

/** Runs a script of `tasks/`, whose output goes to stderr, and gives what it passed to `serve`. */
export async function runTask<T>(name: string, input: unknown, options: TaskOptions): Promise<T> {
  const { env, nodeFlags = [], timeoutSeconds } = options;
  const child = fork(join(__dirname, 'tasks', `${name}.js`), [JSON.stringify(input)], {
    env: { ...process.env, ...env },
    execArgv: [...nodeFlags],
    stdio: ['ignore', 2, 2, 'ipc'],
    timeout: timeoutSeconds && timeoutSeconds * 1000,
    killSignal: 'SIGKILL',
  });
  let reply = undefined as Reply | undefined;
  child.on('message', (message: Reply) => (reply = message));
  const [exitCode, signal] = await once(child, 'close');
  if (reply && 'result' in reply) return reply.result as T;
  if (reply) throw new Error(reply.error);
  if (child.killed) throw new Error(`It did not finish within ${timeoutSeconds} seconds.`);
  throw new Error(
    `Its process ended early, ${signal ? `by ${signal}` : `with status ${exitCode}`}.`,
  );
}

/** The body of a task. The process then ends, whatever a user's module has left running. */
export function serve<Input>(task: (input: Input) => Promise<unknown>): void {
  const send = (reply: Reply): void => void process.send!(reply, () => process.exit());
  task(JSON.parse(process.argv[2])).then(
    (result) => send({ result }),
    (error: unknown) => send({ error: (error as Error)?.message ?? String(error) }),
  );
}
