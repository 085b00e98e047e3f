import type { Precision } from '@tsycl/compiler';
import {
  CommandQueue,
  currentRuntime,
  refuseIfBacklogged,
  tracer,
  withUserErrors,
  type AsyncHandler,
  type Command,
} from '@tsycl/runtime';
import type { NativeHandle } from '@tsycl/ur';
import { checkOptions, ensure, PRECISIONS, refuseExtraArguments, show } from './checks';
import { Context, defaultContext } from './context';
import { Device } from './device';
import type { Distributor } from './distribution';
import { Event } from './event';
import type { ExecutableGraph } from './executable-graph';
import { Handler, type NamedKernel, type ParallelForArguments } from './handler';
import { KernelCall } from './kernel';
import type { QueueState } from './kernel-plan';
import type { Memory } from './memory-operands';
import type { NdRange, Range } from './range';
import type { Recording } from './recording';
import type { Reduction } from './reduction';
import { RepeatedLaunches } from './repeated-launches';

/** Where a queue runs its commands, in what order, and who hears of failures. */
export interface QueueOptions {
  /** By default, the fastest one that the configuration selects. */
  device?: Device;
  context?: Context;
  /** Each command also comes after the one submitted before it. */
  inOrder?: boolean;
  /** Enables `event.profile()`. */
  profiling?: boolean;
  /** Takes the errors that nothing awaited, which `wait` would otherwise reject with. */
  asyncHandler?: AsyncHandler;
  /** Of real arithmetic, in kernels whose own options do not say. */
  precision?: Precision;
}

/** Sends commands to a device. They run as soon as the data that they touch allows. */
export class Queue implements AsyncDisposable {
  readonly device: Device;
  readonly context: Context;
  readonly inOrder: boolean;
  /** @internal */
  recording?: Recording = undefined;
  readonly #commands: CommandQueue;
  readonly #state: QueueState;
  #repeats?: RepeatedLaunches;
  #disposed = false;

  constructor(options?: QueueOptions);
  /** @internal */
  constructor(options: QueueOptions, native: NativeHandle);
  constructor(options: QueueOptions = {}, native?: NativeHandle) {
    ensure(
      !(options instanceof Device),
      'A Queue takes its device as an option: new Queue({ device }).',
    );
    checkOptions(
      options,
      {
        device: 'any',
        context: 'any',
        inOrder: 'boolean',
        profiling: 'boolean',
        asyncHandler: 'function',
        precision: PRECISIONS,
      },
      'a Queue',
    );
    const { context, inOrder = false, profiling = false } = options;
    ensure(
      context === undefined || context instanceof Context,
      () => `The option context must be a Context, not ${show(context)}.`,
    );
    const { chooser, config } = currentRuntime();
    const asked =
      options.device ?? Device.of(chooser.choose(context?.devices.map(({ native }) => native)));
    ensure(
      asked instanceof Device,
      () => `The option device must come from getDevices(), not be ${show(asked)}.`,
    );
    // A context that was made from a native handle has its own objects for the same devices.
    const device =
      context?.devices.find(({ native }) => native.handle === asked.native.handle) ?? asked;
    ensure(
      !context || context.devices.includes(device),
      `${device.name} is not one of the context's devices.`,
    );
    ensure(
      !profiling || device.has('queueProfiling'),
      `${device.name} lacks the aspect queueProfiling.`,
      'feature_not_supported',
    );
    this.device = device;
    this.context = context ?? defaultContext(device.platform);
    this.inOrder = inOrder;
    const { onAssert, onFault } = config;
    const asyncHandler = options.asyncHandler ?? this.context.asyncHandler;
    this.#commands = withUserErrors(
      () =>
        new CommandQueue(
          device.native,
          { inOrder, profiling, asyncHandler, onAssert, onFault },
          native,
        ),
    );
    const precision = options.precision ?? config.precision;
    this.#state = { commands: this.#commands, context: this.context, precision };
    if (this.#commands.allowsStreaks) this.#repeats = new RepeatedLaunches(this.#commands);
  }

  /** @internal */
  get commands(): CommandQueue {
    ensure(!this.#disposed, 'A queue that was disposed can no longer be used.');
    return this.#commands;
  }

  /** @internal */
  distributeWith(distributor: Distributor): void {
    this.#state.distributor = distributor;
    this.#repeats = undefined;
  }

  /** Calls `commandGroup` at once, and submits the command that it describes. */
  submit(commandGroup: (handler: Handler) => unknown): Event {
    ensure(!this.#disposed, 'A queue that was disposed can no longer be used.');
    ensure(
      typeof commandGroup === 'function',
      () => `submit() takes a function, not ${show(commandGroup)}.`,
    );
    refuseIfBacklogged();
    const submit = (): Command => Handler.submit(this.#state, commandGroup, this.recording);
    return Event.of(withUserErrors(tracer ? () => tracer!.submission(submit) : submit));
  }

  /** Runs the kernel once for each index of the range. */
  parallelFor<R extends Range | NdRange, Rs extends readonly Reduction<never>[]>(
    range: R,
    ...rest: ParallelForArguments<R, Rs>
  ): Event {
    const [first] = rest;
    if (rest.length === 1 && first instanceof KernelCall && range !== undefined)
      return this.#launch(range, first);
    return this.submit((handler) => handler.parallelFor<R, Rs>(range, ...rest));
  }

  /** Runs the kernel once. */
  singleTask(kernel: (() => unknown) | NamedKernel): Event {
    refuseExtraArguments('singleTask', arguments.length, 1);
    if (kernel instanceof KernelCall) return this.#launch(undefined, kernel);
    return this.submit((handler) => handler.singleTask(kernel));
  }

  /** Copies all of `source` to the start of `target`, which has the same element type. */
  copy(source: Memory, target: Memory): Event {
    refuseExtraArguments('copy', arguments.length, 2);
    return this.submit((handler) => handler.copy(source, target));
  }

  /** A command group with only `handler.fill`. */
  fill(target: Memory, value: number | bigint): Event {
    refuseExtraArguments('fill', arguments.length, 2);
    return this.submit((handler) => handler.fill(target, value));
  }

  /** Runs the commands of a finalized graph. */
  graph(graph: ExecutableGraph): Event {
    refuseExtraArguments('graph', arguments.length, 1);
    return this.submit((handler) => handler.graph(graph));
  }

  /** Waits for the commands submitted so far, and then does `throwAsynchronous`. */
  async wait(): Promise<void> {
    this.#refuseIfRecording();
    await this.#commands.drain();
    this.throwAsynchronous();
  }

  /** `wait`, blocking the thread. Throws `invalid` if a host task or a host accessor is in the way. */
  waitSync(): void {
    this.#refuseIfRecording();
    this.#commands.drainNow();
    this.throwAsynchronous();
  }

  /**
   * Waits while more than `limit` of the queue's commands are pending, so that a loop which submits
   * stays close to the device and keeps it busy. Errors are left for `wait`.
   */
  async throttle(limit = 1024): Promise<void> {
    ensure(
      Number.isInteger(limit) && limit >= 0,
      () => `throttle() takes a whole number that is not negative, not ${show(limit)}.`,
    );
    await this.#commands.throttle(limit);
  }

  /** Gives the async handler the errors that nothing awaited. Without one, throws them. */
  throwAsynchronous(): void {
    this.#commands.deliverErrors();
  }

  /** Does `wait`, and ends the queue's use. */
  async dispose(): Promise<void> {
    this.#disposed = true;
    await this.#commands.drain();
    withUserErrors(() => this.#commands.release());
    this.throwAsynchronous();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #launch(range: Range | NdRange | undefined, call: KernelCall): Event {
    const repeats = this.#disposed || this.recording ? undefined : this.#repeats;
    const repeated = repeats?.repeat(range, call);
    if (repeated) return Event.of(repeated);
    const event = this.submit((handler) =>
      range === undefined ? handler.singleTask(call) : handler.parallelFor(range, call),
    );
    repeats?.remember(range, call, event.command);
    return event;
  }

  #refuseIfRecording(): void {
    ensure(
      !this.recording,
      'A queue that is being recorded cannot be waited for. Call endRecording() first.',
    );
  }
}
