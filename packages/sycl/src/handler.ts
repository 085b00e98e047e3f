import type {
  AnyFunction,
  KernelRequest,
  Scalar,
  SpecializationConstant,
  TypedArray,
  TypedArrayConstructor,
} from '@tsycl/compiler';
import {
  accessesOnHost,
  NO_WORK,
  planHostTask,
  planInteropTask,
  refuseIfMisaligned,
  REGION,
  regionsNamedBy,
  type Command,
  type CommandQueue,
  type Plan,
  type Planner,
  type Requirement,
} from '@tsycl/runtime';
import { BufferAccessor, LocalMemory, type LocalAccessor } from './accessor';
import { denseView } from './arrays';
import { BuiltKernel } from './bundles/built-kernel';
import { KernelBundle } from './bundles/kernel-bundle';
import { checkOptions, elementOfType, ensure, refuseExtraArguments, show } from './checks';
import { DynamicParameter } from './dynamic-parameter';
import { Event } from './event';
import { ExecutableGraph } from './executable-graph';
import { InteropHandle } from './interop-handle';
import { Kernel, KernelCall } from './kernel';
import { planKernel, type LaunchDescription, type QueueState } from './kernel-plan';
import { copyPlan, fillPlan, type Memory } from './memory-operands';
import {
  indexSpaceOf,
  type NdRange,
  toSizes,
  type DimensionsOf,
  type IdOf,
  type Range,
} from './range';
import type { Recording } from './recording';
import { Reduction } from './reduction';
import { Constants } from './specialization-constant';

/** A named kernel, whose arguments come from `with` or from `setArgs`. */
export type NamedKernel = KernelCall | (Pick<Kernel, 'name'> & { with: AnyFunction });

type Reducers<Rs> = {
  [K in keyof Rs]: Rs[K] extends { reducer?: infer R } ? NonNullable<R> : never;
};

/** What follows the range in `parallelFor`: any reductions, and then the kernel. */
export type ParallelForArguments<R, Rs extends readonly Reduction<never>[]> = [
  ...reductions: Rs,
  kernel: ((id: IdOf<R>, ...reducers: Reducers<Rs>) => unknown) | NamedKernel,
];

/** Describes one command: what it needs, what it comes after, and what it does. */
export class Handler {
  readonly #queue: CommandQueue;
  readonly #state: QueueState;
  readonly #accessors: BufferAccessor[] = [];
  readonly #events: Command[] = [];
  #args: readonly unknown[] = [];
  #bundle?: KernelBundle;
  #constants?: Constants;
  #command?: Planner | ExecutableGraph;
  /** Those of the kernel, from `with` or else from `setArgs`. */
  #boundArgs?: readonly unknown[];
  #open = true;

  private constructor(state: QueueState) {
    this.#queue = state.commands;
    this.#state = state;
  }

  /** @internal */
  static submit(
    state: QueueState,
    describe: (handler: Handler) => unknown,
    recording?: Recording,
  ): Command {
    return new Handler(state).#submit(describe, recording);
  }

  /** Makes the command wait for the events, and fail if one of them does. */
  dependsOn(...events: (Event | readonly Event[])[]): void {
    this.#ensureOpen();
    for (const event of events.flat()) {
      ensure(event instanceof Event, () => `dependsOn() takes events, not ${show(event)}.`);
      this.#events.push(event.command);
    }
  }

  /** Memory that the items of a work-group share, for an ND-range. It starts uninitialised. */
  localAccessor<T extends TypedArray, R extends Range>(
    type: TypedArrayConstructor<T>,
    range: R,
  ): LocalAccessor<T, DimensionsOf<R>> {
    this.#ensureOpen();
    const view = denseView(
      elementOfType(type),
      toSizes(range, "A local accessor's range"),
      'local',
    );
    return new LocalMemory(view) as never;
  }

  /** The arguments of a named kernel that is launched without `with`. */
  setArgs(...args: unknown[]): void {
    this.#ensureOpen();
    this.#args = args;
  }

  /** Takes the kernel's code and specialization constants from the bundle. */
  useKernelBundle(bundle: KernelBundle<'executable'>): void {
    this.#ensureOpen();
    ensure(
      bundle instanceof KernelBundle && bundle.state === 'executable',
      () => `useKernelBundle() takes an executable bundle, not ${show(bundle)}.`,
    );
    ensure(
      bundle.context === this.#state.context,
      'The bundle belongs to another context than the queue.',
    );
    ensure(
      !this.#constants,
      'A command group that has set a specialization constant cannot use a bundle.',
    );
    this.#bundle = bundle;
  }

  /** For this command group alone. */
  setSpecializationConstant<T extends Scalar>(
    constant: SpecializationConstant<T>,
    value: NoInfer<T>,
  ): void {
    const constants = this.#ownConstants();
    constants.assign(constant, value);
    this.#constants = constants;
  }

  getSpecializationConstant<T extends Scalar>(constant: SpecializationConstant<T>): T {
    return this.#ownConstants().valueOrDefault(constant);
  }

  /** Runs the kernel once for each index of the range. */
  parallelFor<R extends Range | NdRange, Rs extends readonly Reduction<never>[]>(
    range: R,
    ...rest: ParallelForArguments<R, Rs>
  ): void;
  parallelFor(range: Range | NdRange, ...rest: unknown[]): void {
    const kernel = rest.pop();
    const reductions = rest.map((each) => {
      ensure(
        each instanceof Reduction,
        () => `Only reductions go between the range and the kernel, not ${show(each)}.`,
      );
      return each.request;
    });
    ensure(range !== undefined, 'parallelFor() needs a range.', 'nd_range');
    this.#launch(kernel, range, reductions);
  }

  /** Runs the kernel once. */
  singleTask(kernel: (() => unknown) | NamedKernel): void {
    refuseExtraArguments('singleTask', arguments.length, 1);
    this.#launch(kernel, undefined, []);
  }

  /** Runs `task` on the host, where it can index the group's accessors. It may be async. */
  hostTask(task: () => unknown): void;
  /** Leaves the accessors' data on the device, and gives `task` the driver's handles to it. */
  hostTask(task: (interop: InteropHandle) => unknown, options: { interop: true }): void;
  hostTask(task: (...args: InteropHandle[]) => unknown, options: { interop?: boolean } = {}): void {
    ensure(typeof task === 'function', () => `hostTask() takes a function, not ${show(task)}.`);
    checkOptions(options, { interop: 'boolean' }, 'a host task');
    if (options.interop) return this.#interopTask(task);
    const run = async (): Promise<void> => {
      try {
        for (const accessor of this.#accessors) accessor.open();
        await task();
      } finally {
        for (const accessor of this.#accessors) accessor.close();
      }
    };
    this.#setCommand((after) => planHostTask(task, run, this.#requirements(), after));
  }

  /** Copies all of `source` to the start of `target`, which has the same element type. */
  copy(source: Memory, target: Memory): void {
    refuseExtraArguments('copy', arguments.length, 2);
    this.#setCommand((after, queue) => {
      const plan = this.#withOtherAccessors(copyPlan(source, target, queue), [source, target]);
      return this.#state.distributor?.copy(source, target, after) ?? plan;
    });
  }

  /** Stores the value in every element, converted as a typed array converts it. */
  fill(target: Memory, value: number | bigint): void {
    refuseExtraArguments('fill', arguments.length, 2);
    this.#setCommand((after, queue) => {
      const plan = this.#withOtherAccessors(fillPlan(target, value, queue), [target]);
      return this.#state.distributor?.fill(target, value, after) ?? plan;
    });
  }

  /** Runs the graph's commands, in the order in which they were recorded. */
  graph(graph: ExecutableGraph): void {
    ensure(
      graph instanceof ExecutableGraph,
      () => `graph() takes what finalize() returned, not ${show(graph)}.`,
    );
    ensure(
      graph.device.native === this.#queue.device && graph.context === this.#state.context,
      'The graph belongs to another device or context than the queue.',
    );
    this.#setCommand(graph);
  }

  /** @internal */
  require(accessor: BufferAccessor): void {
    this.#ensureOpen();
    refuseIfMisaligned(accessor[REGION], this.#queue.device);
    this.#accessors.push(accessor);
  }

  #submit(describe: (handler: Handler) => unknown, recording?: Recording): Command {
    try {
      const result = describe(this) as PromiseLike<unknown> | undefined;
      if (typeof result?.then === 'function' && !(result instanceof Event)) {
        // Its use of the handler will throw; the error below already says why.
        result.then(undefined, () => {});
        ensure(
          false,
          'A command group cannot be async. Await before submit(), or use a host task.',
        );
      }
    } finally {
      this.#open = false;
    }
    const [queue, events] = [this.#queue, this.#events];
    const command =
      this.#command ?? (() => this.#withOtherAccessors({ work: NO_WORK, accesses: [] }, []));
    const isGraph = command instanceof ExecutableGraph;
    ensure(
      !isGraph || this.#accessors.length === 0,
      'A command group that runs a graph cannot have accessors.',
    );
    ensure(
      !this.#state.distributor || !(isGraph || recording),
      'A distributed queue can neither record nor run a graph.',
      'feature_not_supported',
    );
    if (recording) {
      return recording.add(
        isGraph ? command.commands : command,
        queue,
        events,
        this.#boundArgs ?? this.#args,
      );
    }
    if (isGraph) return command.replay.submit(queue, events);
    return queue.submit(command(queue.predecessors(events), queue), events);
  }

  #launch(
    given: unknown,
    range: Range | NdRange | undefined,
    reductions: KernelRequest['reductions'],
  ): void {
    const indexSpace = indexSpaceOf(range, this.#queue.device.info);
    const call = given instanceof KernelCall ? given : undefined;
    const kernel = call?.kernel ?? given;
    ensure(
      typeof kernel === 'function' || kernel instanceof Kernel || kernel instanceof BuiltKernel,
      () => `A kernel is a function or a named kernel, not ${show(kernel)}.`,
    );
    this.#setCommand((after) => {
      ensure(
        !call || this.#args.length === 0,
        'A kernel takes its arguments from with() or from setArgs(), not from both.',
        'kernel_argument',
      );
      const launch: LaunchDescription = {
        kernel: kernel as LaunchDescription['kernel'],
        args: (this.#boundArgs ?? this.#args).map(DynamicParameter.resolve),
        reductions,
        ...indexSpace,
        requirements: this.#requirements(),
        after,
        bundle: this.#bundle,
        constants: this.#constants,
      };
      return planKernel(launch, this.#state);
    });
    this.#boundArgs = call?.args;
  }

  #interopTask(task: (interop: InteropHandle) => unknown): void {
    this.#setCommand((after, queue) => {
      const [requirements, named] = [this.#requirements(), regionsNamedBy(task)];
      const interop = new InteropHandle(queue, [...requirements, ...named]);
      const run = async (): Promise<void> => {
        try {
          await task(interop);
        } finally {
          interop.close();
        }
      };
      return planInteropTask(
        planHostTask(task, run, [], after),
        requirements,
        named,
        this.#queue.device,
      );
    });
  }

  #ownConstants(): Constants {
    this.#ensureOpen();
    ensure(
      !this.#bundle,
      'After useKernelBundle(), specialization constants are those of the bundle.',
    );
    return this.#constants ?? new Constants();
  }

  #requirements(): Requirement[] {
    return this.#accessors.map((accessor) => accessor[REGION]);
  }

  /** Accessors that are not among a command's operands still order it. */
  #withOtherAccessors(plan: Plan, operands: readonly unknown[]): Plan {
    const foreign = operands.some(
      (each) => each instanceof BufferAccessor && !this.#accessors.includes(each),
    );
    ensure(!foreign, 'The accessor belongs to another command group.', 'accessor');
    const others = this.#accessors.filter((accessor) => !operands.includes(accessor));
    const accesses = accessesOnHost(
      others.map((accessor) => ({ ...accessor[REGION], discards: false })),
    );
    return { ...plan, accesses: [...accesses, ...plan.accesses] };
  }

  #setCommand(command: Planner | ExecutableGraph): void {
    this.#ensureOpen();
    ensure(!this.#command, 'A command group holds one command. Submit another group for the next.');
    this.#command = command;
  }

  #ensureOpen(): void {
    ensure(this.#open, 'A handler can be used only while its command group function runs.');
  }
}
