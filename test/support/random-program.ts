/** Random programs over every kind of memory, each run beside a model that does one thing at a time. */
import fc from 'fast-check';
import * as sycl from 'tsycl';

const [ROWS, COLUMNS] = [4, 4];
const SIZE = ROWS * COLUMNS;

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
    private readonly choice: Step['source'],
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

  overlaps(other: Place) {
    return this.memory === other.memory && this.indices.some((i) => other.indices.includes(i));
  }

  /** What a command is given. A host task indexes a buffer only through an accessor. */
  reach(h: sycl.Handler, mode: sycl.AccessMode, onHost = false): sycl.Array1 {
    const [offset, range] = [this.indices[0], this.indices.length];
    const noInit = mode === 'write';
    if (!this.isBuffer) return (this.memory as Int32Array).subarray(offset, offset + range);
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
    const needsHome = [source, target].some(({ kind }) => kind === 'device') && action in KERNELS;
    const usable = queues.filter((q) => !needsHome || q.context === queues[0].context);
    const q = usable[choices.queue % usable.length];
    const [from, to] = [source.expected, target.expected];
    const submit = (group: (h: sycl.Handler) => void) => {
      const event = q.submit(group);
      for (const i of source.indices) users[choices.source.memory][i].push(event);
      for (const i of target.indices) users[choices.target.memory][i].push(event);
      pending.push(event);
      return event;
    };
    const onHost = !target.isBuffer && target.kind !== 'device';

    if (action in KERNELS && !source.overlaps(target)) {
      const mode = action === 'overwrite' ? 'write' : 'readWrite';
      submit((h) =>
        h.parallelFor(
          length,
          NAMED[action].with(target.reach(h, mode), source.reach(h, 'read'), value),
        ),
      );
      for (let i = 0; i < length; i++) KERNELS[action as keyof typeof KERNELS](i, to, from, value);
    } else if (action === 'copy' && !source.overlaps(target)) {
      submit((h) => h.copy(source.reach(h, 'read'), target.reach(h, 'write')));
      to.set(from);
    } else if (action === 'fill') {
      submit((h) => h.fill(target.reach(h, 'write'), value));
      to.fill(value);
    } else if (action === 'hostTask' && target.kind !== 'device') {
      const before = to.slice();
      hostCodePending++;
      submit((h) => {
        const cells = target.reach(h, 'readWrite', true);
        h.hostTask(async () => {
          observe(cells, before);
          if (value % 2) await new Promise(setImmediate);
          cells[0] = value;
        });
      }).on('complete', () => hostCodePending--);
      to[0] = value;
    } else if (action === 'hostAccess' && target.isBuffer) {
      const before = to.slice();
      hostCodePending++;
      const held = target.subBuffer
        .hostAccess(value % 2 ? 'read' : 'readWrite')
        .then(async (host) => {
          await new Promise(setImmediate);
          observe(host.data, before);
          if (value % 2 === 0) host[0] = value;
          host.dispose();
          await new Promise(setImmediate);
          hostCodePending--;
        });
      pending.push(held);
      if (value % 2 === 0) to[0] = value;
    } else if (action === 'read' && target.isBuffer) {
      const before = to.slice();
      pending.push(target.subBuffer.read().then((data) => observe(data, before)));
    } else if (action === 'write' && target.isBuffer) {
      pending.push(target.subBuffer.write(to.fill(value).slice()));
    } else if (action === 'await' && pending.length > 0) {
      await driver.until(pending[value % pending.length]);
    } else if (action === 'waitSync' && hostCodePending === 0) {
      q.waitSync();
    } else if (action === 'hostChange' && onHost && hostCodePending === 0) {
      // The rest of the same ArrayBuffer may still be in use.
      const { memory } = choices.target;
      await driver.until(Promise.all(target.indices.flatMap((i) => users[memory][i])));
      observe(arrays[memory].subarray(target.indices[0], target.indices[0] + length), to);
      arrays[memory][target.indices[0]] = to[0] = value;
    }
    target.expected = to;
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
