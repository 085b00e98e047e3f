/** Random programs over every kind of memory, each run beside a model that does one thing at a time. */
import fc from 'fast-check';
import * as sycl from 'tsycl';

const [ROWS, COLUMNS] = [4, 4];
const SIZE = ROWS * COLUMNS;
/** Enough for a queue to take repeated launches without planning them. */
const BURST_ROUNDS = 24;

const KINDS = [
  ...['plain', 'plain', 'shared', 'device'],
  ...['buffer', 'buffer', 'emptyBuffer'],
] as const;

const operand = fc.record({
  memory: fc.nat(KINDS.length - 1),
  start: fc.nat(SIZE - 1),
  /** How a buffer is reached. */
  through: fc.constantFrom('subBuffer', 'subBufferAccessor', 'accessor', 'patch'),
});

const step = fc.record({
  action: fc.constantFrom(
    ...(['update', 'update', 'overwrite', 'sparse', 'checked', 'copy', 'copy', 'fill'] as const),
    ...(['hostTask', 'hostAccess', 'read', 'write', 'await', 'waitSync', 'hostChange'] as const),
    ...(['burst', 'record', 'replay', 'crowd'] as const),
  ),
  queue: fc.nat(7),
  source: operand,
  target: operand,
  length: fc.integer({ min: 1, max: SIZE }),
  value: fc.nat(99),
  /** How many events complete before the next step. */
  completions: fc.constantFrom(0, 0, 0, 1, 2, 5),
});

export const programs = fc.array(step, { minLength: 1, maxLength: 40, size: 'max' });

export type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;
type Grid = sycl.Buffer<Int32Array>;

/** Drives the device's events. */
export interface Driver {
  completeSome(count: number): Promise<void>;
  until<T>(promise: PromiseLike<T>): Promise<T>;
}

const KERNELS = {
  update: (i: number, to: sycl.Array1, from: sycl.Array1, k: number) => {
    to[i] = (to[i] * 3 + from[i] + k) | 0;
  },
  overwrite: (i: number, to: sycl.Array1, from: sycl.Array1, k: number) => {
    to[i] = (from[i] * 5 + k) | 0;
  },
  sparse: (i: number, to: sycl.Array1, from: sycl.Array1, k: number) => {
    if ((i + k) % 3 === 0) to[i] = (from[i] + 1) | 0;
  },
  /** It has a fault record, which the host must fetch before the event settles. */
  checked: (i: number, to: sycl.Array1, from: sycl.Array1, k: number) => {
    to[i] = (to[i] + from[(i * k) % from.length]) | 0;
  },
};
const NAMED = Object.fromEntries(
  Object.entries(KERNELS).map(([name, fn]) => [name, sycl.kernel(fn, { name })]),
);

/** Some elements of one memory. */
class Place {
  readonly kind: string;
  readonly indices: number[];
  private readonly patch?: { offset: [number, number]; range: [number, number] };

  constructor(
    readonly memory: unknown,
    private readonly model: Int32Array,
    readonly choice: Step['source'],
    length: number,
    mayBePatch: boolean,
  ) {
    this.kind = KINDS[choice.memory];
    const start = choice.start % (SIZE - length + 1);
    this.indices = Array.from({ length }, (_, i) => start + i);
    if (!mayBePatch || !this.isBuffer || choice.through !== 'patch' || length % 2 || length > 6)
      return;
    const [row, column] = [start % (ROWS - 1), start % (COLUMNS - length / 2 + 1)];
    this.patch = { offset: [row, column], range: [2, length / 2] };
    this.indices = this.indices.map(
      (_, i) => (row + Math.floor(i / (length / 2))) * COLUMNS + column + (i % (length / 2)),
    );
  }

  get isBuffer() {
    return this.kind.endsWith('uffer');
  }

  get expected() {
    return Int32Array.from(this.indices, (index) => this.model[index]);
  }

  set expected(values: Int32Array) {
    this.indices.forEach((index, i) => (this.model[index] = values[i]));
  }

  get subBuffer() {
    return (this.memory as Grid).subBuffer(this.indices[0], this.indices.length);
  }

  get part(): sycl.Array1 {
    const { indices, memory } = this;
    if (this.isBuffer) return this.subBuffer;
    return (memory as Int32Array).subarray(indices[0], indices[0] + indices.length);
  }

  overlaps(other: Place) {
    return this.memory === other.memory && this.indices.some((i) => other.indices.includes(i));
  }

  /** What a command is given. A host task indexes a buffer only through an accessor. */
  reach(h: sycl.Handler, mode: sycl.AccessMode, onHost = false): sycl.Array1 {
    const [offset, range] = [this.indices[0], this.indices.length];
    const noInit = mode === 'write';
    if (!this.isBuffer) return this.part;
    const buffer = this.memory as Grid;
    if (this.patch) {
      const grid = buffer.reinterpret(Int32Array, [ROWS, COLUMNS]);
      return grid.access(h, mode, { ...this.patch, noInit }) as never;
    }
    if (this.choice.through === 'subBuffer' && !onHost) return this.subBuffer;
    if (this.choice.through === 'subBufferAccessor')
      return this.subBuffer.access(h, mode, { noInit });
    return buffer.access(h, mode, { offset, range, noInit });
  }
}

/** A kernel, a copy or a fill, which can be submitted again with another number. */
class Operation {
  private call?: (k: number) => sycl.KernelCall;

  constructor(
    private readonly action: string,
    readonly target: Place,
    readonly source: Place,
    private readonly value: number,
  ) {}

  get isKernel() {
    return this.action in KERNELS;
  }

  get needsHome() {
    return this.isKernel && [this.source, this.target].some(({ kind }) => kind === 'device');
  }

  describe(h: sycl.Handler, k: number | sycl.DynamicParameter<number>) {
    const { action, source, target } = this;
    if (action === 'fill') return h.fill(target.reach(h, 'write'), this.value);
    if (action === 'copy') return h.copy(source.reach(h, 'read'), target.reach(h, 'write'));
    const to = target.reach(h, action === 'overwrite' ? 'write' : 'readWrite');
    h.parallelFor(to.length, NAMED[action].with(to, source.reach(h, 'read'), k));
  }

  /** With the same objects each time, which is what lets a queue skip the planning. */
  launch(q: sycl.Queue, k: number) {
    if (!this.call) {
      const [to, from] = [this.target.part, this.source.part];
      this.call = (k) => NAMED[this.action].with(to, from, k);
    }
    return q.parallelFor(this.target.indices.length, this.call(k));
  }

  applyToModel(k: number) {
    const [from, to] = [this.source.expected, this.target.expected];
    if (this.action === 'fill') to.fill(this.value);
    else if (this.action === 'copy') to.set(from);
    else to.forEach((_, i) => KERNELS[this.action](i, to, from, k));
    this.target.expected = to;
  }
}

function record(q: sycl.Queue, operations: Operation[]) {
  const k = new sycl.DynamicParameter(1);
  const graph = new sycl.CommandGraph(q);
  graph.beginRecording(q);
  for (const operation of operations) q.submit((h) => operation.describe(h, k));
  graph.endRecording();
  return { operations, k, value: 1, executable: graph.finalize() };
}

/** Asks for all of the device's memory, so that every idle buffer leaves it. */
function crowd(q: sycl.Queue) {
  try {
    sycl.free(sycl.mallocDevice(Uint8Array, q.device.info.globalMemSize, q));
  } catch (error) {
    if (error.code !== 'memory_allocation') throw error;
  }
}

/** Device memory belongs to the platform of `queues[0]`. */
export async function runProgram(steps: readonly Step[], queues: sycl.Queue[], driver: Driver) {
  const models = KINDS.map((kind, m) =>
    Int32Array.from({ length: SIZE }, (_, i) => (/device|empty/.test(kind) ? 0 : m * 100 + i)),
  );
  const arrays = KINDS.map((kind, m) =>
    kind === 'shared' ? sycl.mallocShared(Int32Array, SIZE, queues[0]) : models[m].slice(),
  );
  const memories = KINDS.map((kind, m) => {
    arrays[m].set(models[m]);
    if (kind === 'device') return sycl.mallocDevice(Int32Array, SIZE, queues[0]);
    if (kind === 'emptyBuffer') return new sycl.Buffer(Int32Array, SIZE);
    return kind === 'buffer' ? new sycl.Buffer(arrays[m]) : arrays[m];
  });
  const pending: PromiseLike<unknown>[] = [];
  const seen: [actual: number[], expected: number[]][] = [];
  const observe = (actual: Iterable<number>, expected: Int32Array) =>
    void seen.push([[...actual], [...expected]]);
  /** For each element of each memory, the commands that have touched it. */
  const users = KINDS.map(() => Array.from({ length: SIZE }, (): sycl.Event[] => []));
  let hostCodePending = 0;
  const operations: Operation[] = [];
  const graphs: ReturnType<typeof record>[] = [];
  const track = (event: sycl.Event, places: Place[]) => {
    for (const { choice, indices } of places) {
      for (const i of indices) users[choice.memory][i].push(event);
    }
    pending.push(event);
    return event;
  };
  const ran = (operation: Operation, k: number, event: sycl.Event) => {
    track(event, [operation.source, operation.target]);
    operation.applyToModel(k);
  };

  for (const { action, length, value, completions, ...choices } of steps) {
    const [source, target] = [choices.source, choices.target].map(
      (choice) =>
        new Place(
          memories[choice.memory],
          models[choice.memory],
          choice,
          length,
          /copy|fill/.test(action),
        ),
    );
    const pick = (among: sycl.Queue[]) => among[choices.queue % among.length];
    const queueFor = (all: Operation[], among = queues) => {
      const needsHome = all.some((operation) => operation.needsHome);
      return pick(among.filter((q) => !needsHome || q.context === queues[0].context));
    };
    const q = pick(queues);
    const to = target.expected;
    const onHost = !target.isBuffer && target.kind !== 'device';
    const recent = operations.slice(-1 - (value % 4));

    if (
      action === 'fill' ||
      ((action in KERNELS || action === 'copy') && !source.overlaps(target))
    ) {
      const operation = new Operation(action, target, source, value);
      operations.push(operation);
      ran(
        operation,
        value,
        queueFor([operation]).submit((h) => operation.describe(h, value)),
      );
    } else if (action === 'burst') {
      const kernels = recent.filter(({ isKernel }) => isKernel);
      const inOrder = queueFor(
        kernels,
        queues.filter((each) => each.inOrder),
      );
      for (let round = 0; round < BURST_ROUNDS; round++) {
        const k = value + (round % length);
        for (const operation of kernels) ran(operation, k, operation.launch(inOrder, k));
      }
    } else if (action === 'record' || action === 'replay') {
      if (action === 'record' || graphs.length === 0) graphs.push(record(queueFor(recent), recent));
      const graph = action === 'record' ? graphs.at(-1)! : graphs[value % graphs.length];
      if (length % 2) {
        graph.k.update((graph.value = value));
        graph.executable.update();
      }
      const own = queues.filter(({ device }) => device === graph.executable.device);
      const event = pick(own).graph(graph.executable);
      for (const operation of graph.operations) ran(operation, graph.value, event);
    } else if (action === 'crowd') {
      if (q.device.backend === 'mock') crowd(q);
    } else if (action === 'hostTask' && target.kind !== 'device') {
      hostCodePending++;
      const event = q.submit((h) => {
        const cells = target.reach(h, 'readWrite', true);
        h.hostTask(async () => {
          observe(cells, to);
          if (value % 2) await new Promise(setImmediate);
          cells[0] = value;
        });
      });
      track(event, [target]).on('complete', () => hostCodePending--);
      target.expected = to.with(0, value);
    } else if (action === 'hostAccess' && target.isBuffer) {
      hostCodePending++;
      const held = target.subBuffer
        .hostAccess(value % 2 ? 'read' : 'readWrite')
        .then(async (host) => {
          await new Promise(setImmediate);
          observe(host.data, to);
          if (value % 2 === 0) host[0] = value;
          host.dispose();
          await new Promise(setImmediate);
          hostCodePending--;
        });
      pending.push(held);
      if (value % 2 === 0) target.expected = to.with(0, value);
    } else if (action === 'read' && target.isBuffer) {
      pending.push(target.subBuffer.read().then((data) => observe(data, to)));
    } else if (action === 'write' && target.isBuffer) {
      target.expected = to.fill(value);
      pending.push(target.subBuffer.write(to));
    } else if (action === 'await' && pending.length > 0) {
      await driver.until(pending[value % pending.length]);
    } else if (action === 'waitSync' && hostCodePending === 0) {
      q.waitSync();
    } else if (action === 'hostChange' && onHost && hostCodePending === 0) {
      // The rest of the same ArrayBuffer may still be in use.
      const { memory } = choices.target;
      await driver.until(Promise.all(target.indices.flatMap((i) => users[memory][i])));
      observe(arrays[memory].subarray(target.indices[0], target.indices[0] + length), to);
      arrays[memory][target.indices[0]] = value;
      target.expected = to.with(0, value);
    }
    await driver.completeSome(completions);
  }

  for (const [m, kind] of KINDS.entries()) {
    if (kind === 'device' || kind === 'emptyBuffer') {
      pending.push(queues[m % queues.length].copy(memories[m], arrays[m]));
    }
    if (kind === 'device') sycl.free(memories[m] as sycl.DeviceMemory);
    else if (kind.endsWith('uffer')) pending.push((memories[m] as Grid).dispose());
  }
  await driver.until(Promise.all(pending));
  KINDS.forEach((_, m) => observe(arrays[m], models[m]));
  return { actual: seen.map(([actual]) => actual), expected: seen.map(([, expected]) => expected) };
}
