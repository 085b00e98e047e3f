import { UrError, UrResult } from '@tsycl/ur';
import type { Command, Launch, Outcome, Place, Work } from '../protocol';
import { ForeignLauncher } from './foreign';
import { GeneratedLauncher } from './generated';
import { failureOf, type Gpu } from './gpu';
import { Allocation, type Region } from './memory';
import type { Prepared } from './pipeline';
import { Recorder } from './recorder';
import { Transfers } from './transfers';

/** An upload larger than this ends the open submission, in place of waiting in a buffer for its turn. */
const MAX_STAGED_BYTES = 2 ** 16;

/** Carries out one connection's commands. */
export class Executor {
  private readonly recorder: Recorder;
  private readonly transfers: Transfers;
  private readonly memory = new Map<number, Allocation>();
  private readonly kernels = new Map<number, GeneratedLauncher | ForeignLauncher>();
  /** The launches of the message in hand. */
  private readonly prepared = new Map<Launch, Prepared>();

  constructor(
    private readonly gpu: Gpu,
    private readonly report: (outcomes: Outcome[]) => void,
  ) {
    this.recorder = new Recorder(gpu, report);
    this.transfers = new Transfers(this.recorder);
  }

  run(commands: readonly Command[]): void {
    for (const command of commands) {
      const outcome: Outcome = { serial: command.serial! };
      try {
        if (this.gpu.loss) throw this.gpu.loss;
        this.execute(command, outcome);
      } catch (error) {
        if (command.serial) this.report([{ ...outcome, failure: failureOf(error) }]);
      }
    }
    this.prepared.clear();
    this.recorder.submit();
  }

  private execute(command: Command, outcome: Outcome): void {
    const { gpu, recorder, memory, kernels } = this;
    switch (command.op) {
      case 'describe':
        return this.report([{ ...outcome, facts: gpu.facts }]);
      case 'allocate':
        return this.allocate(command, outcome);
      case 'free':
        memory.get(command.memory)?.buffer.destroy();
        return void memory.delete(command.memory);
      case 'check': {
        const compile = (): unknown => gpu.device.createShaderModule({ code: command.source });
        const [, verdict] = gpu.checked(UrResult.ERROR_PROGRAM_BUILD_FAILURE, compile);
        return void verdict.then((failure) => this.report([{ ...outcome, failure }]));
      }
      case 'define': {
        const { definition } = command;
        const launcher =
          'resources' in definition
            ? new ForeignLauncher(recorder, this.transfers, definition)
            : new GeneratedLauncher(recorder, definition);
        return void kernels.set(command.kernel, launcher);
      }
      case 'forget':
        return void kernels.delete(command.kernel);
    }
    const { uniformBytes, doubtful, encode } = this.prepare(command, outcome);
    if (doubtful) recorder.submit();
    recorder.makeRoom(uniformBytes);
    recorder.record(outcome, command.enqueuedAt, encode);
    if (doubtful) recorder.submit();
  }

  private allocate({ memory, size }: Extract<Command, { op: 'allocate' }>, outcome: Outcome): void {
    const { gpu } = this;
    const [allocation, verdict] = gpu.checked(
      UrResult.ERROR_OUT_OF_DEVICE_MEMORY,
      () => new Allocation(gpu, size),
    );
    this.memory.set(memory, allocation);
    void verdict.then((failure) => {
      if (failure) this.memory.delete(memory);
      if (outcome.serial) this.report([{ ...outcome, failure }]);
    });
  }

  private prepare(work: Work & Command, outcome: Outcome): Prepared {
    const { recorder, transfers } = this;
    const transfer = (encode: () => void): Prepared => ({
      uniformBytes: Transfers.UNIFORM_BYTES,
      doubtful: false,
      encode,
    });
    switch (work.op) {
      case 'launch':
        return this.prepared.get(work.launch) ?? this.prepareLaunch(work.launch);
      case 'read': {
        const source = this.region(work.source, work.source.size);
        return transfer(() => recorder.read(source, (bytes) => (outcome.bytes = bytes)));
      }
      case 'write': {
        const { bytes } = work;
        const target = this.region(work.target, bytes.length);
        const timed = work.enqueuedAt !== undefined;
        if (bytes.length > MAX_STAGED_BYTES && !timed && !recorder.isBlank) recorder.submit();
        return transfer(() => transfers.write(bytes, target));
      }
      case 'copy': {
        const [source, target] = [work.source, work.target].map((each) =>
          this.region(each, work.source.size),
        );
        return transfer(() => transfers.copy(source, target));
      }
      case 'fill': {
        const target = this.region(work.target, work.target.size);
        return transfer(() => transfers.fill(target, work.pattern));
      }
    }
  }

  private prepareLaunch(launch: Launch): Prepared {
    const args = launch.args.map((each) =>
      typeof each === 'object' ? this.region(each, each.size) : each,
    );
    const prepared = this.kernels
      .get(launch.kernel)!
      .prepare(launch.groups, launch.localSize, args);
    this.prepared.set(launch, prepared);
    return prepared;
  }

  private region({ memory, offset }: Place, size: number): Region {
    const allocation = this.memory.get(memory);
    if (allocation) return { allocation, offset, size };
    throw new UrError(
      UrResult.ERROR_OUT_OF_DEVICE_MEMORY,
      'The device had no room for an array of this command.',
    );
  }
}
