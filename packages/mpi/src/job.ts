/** This process's place in the job, from MPI's start to its end. */
import { writeSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import { isMainThread } from 'node:worker_threads';
import type { Move, Network } from '@tsycl/distributed';
import { SyclError } from '@tsycl/runtime';
import { keepingSignalHandlers } from '@tsycl/ur';
import { Channel, Mismatch } from './channel';
import { allgather } from './collectives';
import { Communicator } from './communicator';
import type { Launcher } from './launcher';
import { loadLibrary, type Library } from './library';
import { Progress } from './requests';
import { SoloTransport } from './transport';
import { Watch } from './watch';

const MPI_THREAD_FUNNELED = 1;
/** Once ranks disagree, the one whose exception caused it has this long to report it. */
const LAST_WORDS_MS = 1500;
const PATIENCE_MS = 500;
const SAME_CALLS =
  'Every rank must make the same calls in the same order, on queues, their buffers and `world`.';

export interface Job {
  readonly localRank: number;
  readonly worldChannel: Channel;
  /** Unset if there is one rank, whose errors are then like any other program's. */
  readonly network?: Network;
}

export function startAlone(): Job {
  const worldChannel = new Channel(new SoloTransport());
  process.on('exit', () => void (process.exitCode ||= reportOpen([worldChannel])));
  return { localRank: 0, worldChannel };
}

export class MpiJob implements Job, Network {
  readonly rank: number;
  readonly size: number;
  readonly localRank: number;
  readonly worldChannel: Channel;
  private readonly queueChannel: Channel;
  private readonly mpi: Library;
  private readonly watch: Watch;
  /** Set once the job cannot go on: when this process is to end. */
  private deadline?: number;
  private hasSpoken = false;

  constructor(launcher: Launcher) {
    if (!isMainThread) throw new SyclError('invalid', 'tsycl/mpi works only on the main thread.');
    this.mpi = keepingSignalHandlers(() => {
      const mpi = loadLibrary(launcher.files);
      mpi.MPI_Init_thread(null, null, MPI_THREAD_FUNNELED, new Int32Array(1));
      return mpi;
    });
    const progress = new Progress();
    const [control, forQueues, forWorld] = [0, 1, 2].map(
      () => new Communicator(this.mpi, progress),
    );
    ({ rank: this.rank, size: this.size } = control);
    if (launcher.size !== undefined && launcher.size !== this.size) {
      throw new SyclError(
        'platform',
        `mpirun started ${launcher.size} ranks, but the MPI library sees ${this.size}, so they belong to different MPIs. Set TSYCL_MPI_LIBRARY to the library of this mpirun.`,
      );
    }
    this.localRank = control.findLocalRank();
    [this.queueChannel, this.worldChannel] = [new Channel(forQueues), new Channel(forWorld)];
    this.watch = new Watch(control, this.mpi.ANY_SOURCE, this.channels);
    progress.onTick = (quietMs) => this.check(quietMs);
    const end = (code: number): void => this.end(Number(process.exitCode ?? code));
    process.on('exit', end);
    // Other listeners may still report a failure and set the status, so this one goes last.
    process.on('beforeExit', () => process.off('exit', end).on('exit', end));
    process.on('uncaughtExceptionMonitor', (error) => {
      if (process.listenerCount('uncaughtException') === 0) this.speak(`failed: ${String(error)}`);
    });
  }

  get network(): Network | undefined {
    return this.size > 1 ? this : undefined;
  }

  send(peer: number, label: string): Move {
    return this.queueChannel.send(peer, label);
  }

  receive(peer: number, label: string): Move {
    return this.queueChannel.receive(peer, label);
  }

  allgather(label: string): (bytes: Uint8Array) => Promise<Uint8Array> {
    return allgather(this.queueChannel, label);
  }

  announceWriteBack(): void {
    this.watch.announceWriteBack();
  }

  fail(error: unknown): void {
    if (this.deadline !== undefined) return;
    if (error instanceof Mismatch) return this.breakOff(error.message);
    this.speak(`failed: ${String(error)}`);
    process.exit(1);
  }

  private get channels(): [Channel, Channel] {
    return [this.queueChannel, this.worldChannel];
  }

  private check(quietMs: number): void {
    this.watch.readNotes();
    if (this.deadline !== undefined) return;
    const vainWait = quietMs > PATIENCE_MS ? this.watch.findVainWait() : undefined;
    if (vainWait || this.watch.brokenElsewhere) this.breakOff(vainWait);
    // The program has reported its own failure, and only messages keep it from ending.
    else if (process.exitCode && quietMs > LAST_WORDS_MS) process.exit();
  }

  /** Fails all communication, so that an exception that waits behind a disposal gets through. */
  private breakOff(reason?: string): void {
    this.deadline = performance.now() + LAST_WORDS_MS;
    if (reason) {
      this.speak(`cannot go on: ${reason} ${SAME_CALLS}`);
      this.watch.announceBreak();
    }
    const error = new SyclError(
      'runtime',
      reason ?? 'The job is ending, because its ranks no longer agree.',
    );
    for (const channel of this.channels) channel.cancel(error);
    setTimeout(() => process.exit(1), LAST_WORDS_MS);
  }

  /** A rank that ends without MPI_Finalize makes mpirun end all the others. */
  private end(code: number): void {
    const { watch, deadline } = this;
    if (deadline !== undefined) this.blockUntil(() => performance.now() > deadline);
    code ||= deadline === undefined ? reportOpen(this.channels) : 1;
    if (code === 0) {
      watch.announceEnd();
      this.blockUntil(() => watch.allHaveEnded);
      const sender = watch.findUnheard();
      if (sender === undefined) return this.mpi.MPI_Finalize();
      this.speak(`ended without receiving a message that rank ${sender} sent it.`);
    }
    process.exitCode = code || 1;
    if (!this.hasSpoken) this.speak(`ended with status ${code}.`);
  }

  private blockUntil(done: () => boolean): void {
    const never = new Int32Array(new SharedArrayBuffer(4));
    for (; !done(); this.watch.readNotes()) Atomics.wait(never, 0, 0, 1);
  }

  private speak(news: string): void {
    this.hasSpoken = true;
    writeSync(2, `tsycl: rank ${this.rank} of ${this.size} ${news}\n`);
  }
}

/** Gives the status with which the process should end. */
function reportOpen(channels: readonly Channel[]): number {
  const [operation] = channels.flatMap(({ open }) => [...open]);
  if (!operation) return 0;
  writeSync(2, `tsycl: the program ended during a ${operation.kind} of ${operation.label}.\n`);
  return 1;
}
