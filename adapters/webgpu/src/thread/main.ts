/** The thread that runs Dawn. It opens one device, and serves each connection that greets it. */
import { parentPort, workerData } from 'node:worker_threads';
import { Activity } from '../activity';
import type { Command, Greeting, Outcome, ThreadData } from '../protocol';
import { Executor } from './executor';
import { failureOf, openGpu } from './gpu';

const { addonPath, activity: counter } = workerData as ThreadData;
const activity = new Activity(counter);
const opening = openGpu(addonPath, activity);
// Each connection is told the reason.
opening.catch(() => {});

parentPort!.on('message', async ({ port, replies }: Greeting) => {
  const reply = (outcomes: Outcome[]): void => {
    const moved = outcomes.flatMap(({ bytes }) => bytes?.buffer ?? []);
    port.postMessage(outcomes, moved);
    Atomics.add(replies, 0, 1);
    Atomics.notify(replies, 0);
  };
  try {
    const executor = new Executor(await opening, reply);
    port.on('message', (commands: Command[]) => executor.run(commands));
  } catch (error) {
    port.once('message', ([{ serial }]: Command[]) =>
      reply([{ serial: serial!, failure: failureOf(error) }]),
    );
  }
  port.on('message', () => activity.end());
});
