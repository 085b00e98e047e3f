import { readFileSync } from 'node:fs';
import * as sycl from 'tsycl';

const LINES = readFileSync(__filename, 'utf8').split('\n');

function queueWith(checks: sycl.Settings['checks'] = {}): sycl.Queue {
  sycl.configure({ deviceSelector: 'reference', checks });
  return new sycl.Queue();
}

/** The place of the line of this file that ends in the comment. */
function at(comment: string): string {
  return `${__filename}:${LINES.findIndex((line) => line.endsWith(`// ${comment}`)) + 1}`;
}

async function reportOf(event: sycl.Event): Promise<string> {
  const error = await event.wait().catch((fault: unknown) => fault);
  expect(error).toBeInstanceOf(sycl.KernelFault);
  return (error as Error).message;
}

/** Runs two groups of eight, which have eight local elements each. */
function inGroups(
  queue: sycl.Queue,
  kernel: (item: sycl.NdItem, tile: sycl.Array1) => unknown,
): sycl.Event {
  return queue.submit((h) => {
    const tile = h.localAccessor(Int32Array, 8);
    h.parallelFor(sycl.ndRange(16, 8), (item) => void kernel(item, tile));
  });
}

const q = queueWith();
const inOrder = queueWith({ shuffle: false, subGroupSize: 4 });

describe('data races', () => {
  test('on global memory, the report has both lines and both work-items', async () => {
    const a = Int32Array.of(1, 2, 3, 4);
    const event = inOrder.parallelFor(3, (i) => {
      const next = a[i + 1]; // reads ahead
      a[i] = next; // overwrites
    });
    expect((await reportOf(event)).split('\n')).toEqual([
      `${at('overwrites')}: data race: work-item [1] writes a[1]`,
      expect.stringContaining('a[i] = next;'),
      '      ^^^^',
      `${at('reads ahead')}: work-item [0] reads it`,
      expect.stringContaining('const next = a[i + 1];'),
      expect.stringMatching(/^ +\^+$/),
      expect.stringContaining('Use sycl.atomic or a reduction'),
    ]);
  });

  test('on local memory, a missing barrier is a race in any order', async () => {
    const out = new Int32Array(16);
    const reverse = (wait: boolean) => (item: sycl.NdItem, tile: sycl.Array1) => {
      tile[item.localId()] = item.globalId(); // fills the tile
      if (wait) item.barrier();
      out[item.globalId()] = tile[7 - item.localId()]; // reads the tile
    };
    for (const seed of [1, 2, 3]) {
      const report = await reportOf(inGroups(queueWith({ seed }), reverse(false)));
      expect(report).toContain(`${at('fills the tile')}: `);
      expect(report).toContain(`${at('reads the tile')}: `);
      expect(report).toMatch(/data race: .* tile\[\d\]/);
      const [one, other] = [...report.matchAll(/work-item \[(\d+)\]/g)].map(([, id]) => id);
      expect(Number(one) ^ Number(other)).toBe(7);
      expect(report).toContain(`TSYCL_CHECKS=seed=${seed} repeats this.`);
      await q.fill(out, 0);
    }
    await inGroups(q, reverse(true));
    expect([...out.subarray(6, 10)]).toEqual([1, 0, 15, 14]);
  });

  test('a tile that is refilled too early is a race', async () => {
    const out = new Int32Array(16);
    const event = inGroups(q, (item, tile) => {
      for (let round = 0; round < 2; round++) {
        tile[item.localId()] = round;
        item.barrier();
        out[item.globalId()] += tile[7 - item.localId()];
      }
    });
    expect(await reportOf(event)).toContain('data race');
  });

  test('a barrier does not order two groups', async () => {
    const a = new Int32Array(16);
    const event = inGroups(q, (item) => {
      a[item.globalId()] = 1;
      item.barrier();
      if (item.localId() === 0) a[item.globalId()] = a[(item.globalId() + 9) % 16];
    });
    expect(await reportOf(event)).toMatch(/data race: .* a\[[19]\]/);
  });

  test("a sub-group's barrier orders only that sub-group", async () => {
    const out = new Int32Array(16);
    const swap = (mask: number) => (item: sycl.NdItem, tile: sycl.Array1) => {
      tile[item.localId()] = item.localId();
      item.subGroup.barrier();
      out[item.globalId()] = tile[item.localId() ^ mask];
    };
    await inGroups(inOrder, swap(1));
    expect([...out.subarray(0, 4)]).toEqual([1, 0, 3, 2]);
    expect(await reportOf(inGroups(inOrder, swap(4)))).toContain('data race');
  });

  test("a sub-group's shuffle orders no memory", async () => {
    const out = new Int32Array(16);
    const event = inGroups(inOrder, (item, tile) => {
      tile[item.localId()] = 1;
      const first = sycl.groupBroadcast(item.subGroup, item.localId());
      out[item.globalId()] = tile[item.localId() ^ 1] + first;
    });
    expect(await reportOf(event)).toContain('data race');
  });

  test('an element of a grid is named by its subscripts', async () => {
    const grid = new sycl.Buffer(Int32Array, [3, 5]);
    const event = inOrder.submit((h) => {
      const cells = grid.access(h, 'readWrite');
      h.parallelFor([3, 2], ([y, x]) => void cells[y][y === 2 ? 4 : x]++);
    });
    expect(await reportOf(event)).toMatch(/\[2,1\] reads cells\[2\]\[4\]\n[^]*\[2,0\] writes it/);
  });

  test('views of different types race where their bytes overlap', async () => {
    const words = new Int32Array(2);
    const bytes = new Uint8Array(words.buffer);
    const run = (byte: number): sycl.Event =>
      inOrder.parallelFor(2, (i) => void (i === 0 ? (words[0] = -1) : (bytes[byte] = 7)));
    await run(4);
    expect(await reportOf(run(3))).toMatch(/writes bytes\[3\][^]*writes it through words/);
  });

  test('an atomic races with a plain access, but not with another atomic', async () => {
    const [count, seen] = [new Int32Array(1), new Int32Array(4)];
    await q.parallelFor(4, (i) => void (seen[i] = Atomics.add(count, 0, 1)));
    const event = inOrder.parallelFor(4, (i) => {
      Atomics.add(count, 0, 1);
      seen[i] = count[0];
    });
    expect(await reportOf(event)).toMatch(/\[1\] atomically writes count\[0\][^]*\[0\] reads it/);
  });

  test('items may store the same value, but not different ones', async () => {
    const flag = new Int32Array(1);
    await q.parallelFor(9, () => void (flag[0] = 1));
    expect(flag[0]).toBe(1);
    expect(await reportOf(q.parallelFor(9, (i) => void (flag[0] = i)))).toContain('data race');
  });

  test('the check can be turned off, and the queue goes on after a report', async () => {
    const count = (queue: sycl.Queue, total = new Int32Array(1)) =>
      queue.parallelFor(9, () => void total[0]++);
    await reportOf(count(q));
    await q.wait();
    const total = new Int32Array(1);
    await count(queueWith({ races: false }), total);
    expect(total[0]).toBe(9);
  });
});

describe('divergent barriers', () => {
  const leavesEarly = (item: sycl.NdItem): void => {
    if (item.globalId() === 11) return;
    item.barrier(); // waits for ever
  };

  test('an item that leaves is named beside one that waits', async () => {
    const report = await reportOf(inGroups(inOrder, leavesEarly));
    expect(report).toContain(`${at('waits for ever')}: only some work-items of a group reached`);
    expect(report).toMatch(/\[8\] waits here[^]*\[11\] has left the kernel/);
    await inGroups(inOrder, (item, tile) => {
      tile[item.localId()] = 1;
      item.barrier();
    });
  });

  test('items at different barriers are both placed', async () => {
    const event = inGroups(inOrder, (item) => {
      if (item.localId() < 5) {
        item.barrier(); // first branch
      } else {
        item.barrier(); // second branch
      }
    });
    const report = await reportOf(event);
    expect(report).toContain(`${at('first branch')}: only some`);
    expect(report).toContain(`${at('second branch')}: work-item [5] waits at another`);
  });

  test('a collective counts as a barrier', async () => {
    const event = inGroups(q, (item, tile) => {
      if (item.localId() > 0) tile[item.localId()] = sycl.groupReduce(item.group, 1);
    });
    expect(await reportOf(event)).toContain('only some work-items');
  });

  test('they are found with every check off', async () => {
    expect(await reportOf(inGroups(queueWith(false), leavesEarly))).toContain(at('waits for ever'));
  });
});

describe('uninitialized memory', () => {
  test('local memory starts undefined in each group', async () => {
    const out = new Int32Array(16);
    const event = inGroups(inOrder, (item, tile) => {
      if (item.globalId() !== 13) tile[item.localId()] = 1;
      item.barrier();
      out[item.globalId()] = tile[item.localId()]; // reads a gap
    });
    expect(await reportOf(event)).toContain(
      `${at('reads a gap')}: work-item [13] reads tile[5], which is uninitialized`,
    );
  });

  test('an atomic reads the element that it adds to', async () => {
    const event = inGroups(q, (_, tile) => sycl.atomic.add(tile, 2, 1));
    expect(await reportOf(event)).toContain('reads tile[2], which is uninitialized');
  });

  /** A buffer of four whose last element has no value. */
  function partlyWritten(): sycl.Buffer<Int32Array, 1> {
    const buffer = new sycl.Buffer(Int32Array, 4);
    q.submit((h) => {
      const fresh = buffer.access(h, 'write', { noInit: true });
      h.parallelFor(3, (i) => void (fresh[i] = i));
    });
    return buffer;
  }

  test('an exchange reads its element only if the old value is used', async () => {
    const out = new Int32Array(16);
    await inGroups(q, (item, tile) => {
      sycl.atomic.exchange(tile, item.localId(0), 5);
      out[item.globalId(0)] = tile[item.localId(0)];
    });
    expect(out).toEqual(new Int32Array(16).fill(5));
    const used = inGroups(q, (item, tile) => {
      out[item.globalId(0)] = sycl.atomic.exchange(tile, item.localId(0), 5);
    });
    expect(await reportOf(used)).toMatch(/reads tile\[\d\], which is uninitialized/);
  });

  test('noInit discards values for the launch itself', async () => {
    const buffer = new sycl.Buffer(Int32Array, 4);
    const event = inOrder.submit((h) => {
      const sums = buffer.access(h, 'readWrite', { noInit: true });
      h.parallelFor(4, (i) => void (sums[i] += 1));
    });
    expect(await reportOf(event)).toMatch(/reads sums\[0\], which is uninitialized[^]*drop noInit/);
  });

  test('a later launch may read only what was written', async () => {
    const [buffer, out] = [partlyWritten(), new Int32Array(4)];
    const copy = (count: number) => q.parallelFor(count, (i) => void (out[i] = buffer[i]));
    await copy(3);
    expect(await reportOf(copy(4))).toContain('[3] reads buffer[3], which is uninitialized');
  });

  test.each<[string, (buffer: sycl.Buffer<Int32Array, 1>) => unknown]>([
    ['a kernel', (buffer) => q.singleTask(() => void (buffer[3] = 7))],
    ['a fill', (buffer) => q.fill(buffer, 7)],
    ['the host', (buffer) => buffer.write(Int32Array.of(7, 7, 7, 7))],
  ])('%s can supply the missing value', async (_, write) => {
    const [buffer, out] = [partlyWritten(), new Int32Array(1)];
    await write(buffer);
    await q.singleTask(() => void (out[0] = buffer[3]));
    expect(out[0]).toBe(7);
  });
});

test('a use after free names the array, also when a named kernel has fixed it', async () => {
  const memory = sycl.mallocDevice(Int32Array, 4, q);
  const tail = memory.subarray(2);
  const named = sycl.kernel(() => void memory[0]++);
  await q.singleTask(named);
  sycl.free(memory);
  expect(() => q.singleTask(named)).toThrow(/uses memory\. Memory that was freed/);
  expect(() => q.singleTask(() => void tail[0]++)).toThrow(/uses tail\. Memory that was freed/);
});

describe('integers past 2^53', () => {
  const next = (seed: number): number => (seed * 1103515245) % 2147483648; // loses bits
  const step = (queue: sycl.Queue, state: Int32Array): sycl.Event =>
    queue.singleTask(() => void (state[0] = next(state[0])));

  test('a rounded product is reported with its exact value and a remedy', async () => {
    const report = await reportOf(step(q, Int32Array.of(1979709189)));
    expect(report).toContain(
      `${at('loses bits')}: the integer 1979709189 * 1103515245 = ${1979709189n * 1103515245n} is`,
    );
    expect(report).toMatch(/Math\.imul.*BigInt/);
  });

  test('an exact product passes, and so does any with the check off or sycl.f64', async () => {
    const states = [2 ** 30, 1979709189, 1979709189].map((seed) => Int32Array.of(seed));
    const expected = states.map(([seed]) => Int32Array.of(next(seed)));
    const [exact, unchecked, cast] = states;
    await step(q, exact);
    await step(queueWith({ largeIntegers: false }), unchecked);
    await q.singleTask(() => void (cast[0] = (sycl.f64(cast[0]) * 1103515245) % 2147483648));
    expect(states).toEqual(expected);
  });
});

test("a named kernel's changed free variable is reported at submission", async () => {
  const options = { gain: 2 };
  const scale = sycl.kernel(
    (i: number, out: sycl.Array1) => {
      out[i] = options.gain; // is fixed
    },
    { name: 'scale' },
  );
  const out = new Int32Array(1);
  await q.parallelFor(1, scale.with(out));
  await q.parallelFor(1, scale.with(out));
  options.gain = 3;
  expect(() => q.parallelFor(1, scale.with(out))).toThrow(
    `${at('is fixed')}: options.gain has changed from 2 to 3 since the first use of the named kernel scale`,
  );
});

describe('the order of work-items', () => {
  async function turns(
    checks: sycl.CheckSettings,
    range: number | sycl.NdRange,
  ): Promise<number[]> {
    const [next, turn] = [new Int32Array(1), new Int32Array(2500)];
    const take = (i: number): void => void (turn[i] = Atomics.add(next, 0, 1));
    const queue = queueWith(checks);
    if (typeof range === 'number') await queue.parallelFor(range, take);
    else await queue.parallelFor(range, (item) => take(item.globalId()));
    return [...turn];
  }

  test.each([2500, sycl.ndRange(2500, 2500 / 4)])('a seed decides it (%#)', async (range) => {
    const ascending = await turns({ shuffle: false }, range);
    const shuffled = await turns({ seed: 7 }, range);
    expect(ascending).toEqual([...ascending.keys()]);
    expect(shuffled.filter((turn, i) => turn + 1 === shuffled[i + 1]).length).toBeLessThan(50);
    expect(await turns({ seed: 7 }, range)).toEqual(shuffled);
    expect(await turns({ seed: 8 }, range)).not.toEqual(shuffled);
    expect(shuffled.sort((a, b) => a - b)).toEqual(ascending);
  });
});

test.each([1, 4, 32, 128])('sub-groups can have %d items', async (subGroupSize) => {
  const queue = queueWith({ subGroupSize });
  const sizes = new Int32Array(130);
  await queue.parallelFor(sycl.ndRange(130, 130), (item) => {
    sizes[item.globalId()] = sycl.groupReduce(item.subGroup, 1);
  });
  expect(queue.device.info.subGroupSize).toBe(subGroupSize);
  expect([sizes[0], sizes[129]]).toEqual([subGroupSize, Math.min(subGroupSize, 2)]);
});

test.each([
  [{ race: false }, /unknown key "race" \(the keys are races, /],
  [{ subGroupSize: 48 }, /"checks.subGroupSize"/],
  [{ seed: -1 }, /"checks.seed"/],
])('the setting %j is refused', (checks, message) => {
  expect(() => queueWith(checks as sycl.CheckSettings)).toThrow(message);
});
