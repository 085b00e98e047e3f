import assert from 'node:assert';
import * as sycl from '@tsycl/sycl';
import { fails, same, sequence, type Suite } from './suite';

type Team = (item: sycl.NdItem) => sycl.ItemGroup;
const TEAMS: [string, Team][] = [
  ['work-group', (item) => item.group],
  ['sub-group', (item) => item.subGroup],
];

const scattered = (length: number): Int32Array =>
  Int32Array.from(sequence(length, (i) => Math.imul(i + 1, 0x9e3779b1)));
const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

/** The values of each item's group, given where the item stands in it and how large it is. */
function peersOf(data: Iterable<number>, lanes: Int32Array, sizes: Int32Array): number[][] {
  assert.ok(
    lanes.every((lane, i) => lane >= 0 && lane < sizes[i]),
    'an item lies outside its own group',
  );
  return [...data].map((_, i, all) => all.slice(i - lanes[i], i - lanes[i] + sizes[i]));
}

export const collectives: Suite = (test) => {
  for (const [name, teamOf] of TEAMS) {
    // 64 is whole sub-groups on every device, and 37 leaves a short one.
    for (const size of [64, 37]) {
      test(`exact sums over each ${name} of a group of ${size}`, async (q) => {
        const n = size * 3;
        const data = scattered(n);
        const [lanes, sizes] = sequence(2, () => new Int32Array(n));
        const [totals, upTo] = sequence(2, () => new BigInt64Array(n));
        await q.parallelFor(sycl.ndRange(n, size), (item) => {
          const [team, i] = [teamOf(item), item.globalId()];
          lanes[i] = team.localLinearId();
          sizes[i] = team.localLinearRange();
          totals[i] = sycl.groupReduce(team, BigInt(data[i]));
          upTo[i] = BigInt(sycl.groupScan(team, data[i], 'plus'));
        });
        if (name === 'work-group') same(sizes, new Int32Array(n).fill(size));
        const peers = peersOf(data, lanes, sizes);
        same(
          totals,
          peers.map((values) => BigInt(sum(values))),
        );
        same(
          upTo,
          peers.map((values, i) => BigInt(sum(values.slice(0, lanes[i] + 1)))),
        );
      });
    }

    test(`exclusive scans, extremes and votes over a ${name}`, async (q) => {
      const data = scattered(12);
      const [lanes, sizes, least, votes, before] = sequence(5, () => new Int32Array(12));
      await q.parallelFor(sycl.ndRange(12, 4), (item) => {
        const [team, i] = [teamOf(item), item.globalId()];
        lanes[i] = team.localLinearId();
        sizes[i] = team.localLinearRange();
        before[i] = sycl.groupExclusiveScan(team, data[i] & 7, 'plus', 100);
        least[i] = sycl.groupReduce(team, data[i], 'minimum');
        votes[i] = Number(sycl.groupAny(team, i === 5)) + 2 * Number(sycl.groupAll(team, i - 5));
      });
      const peers = peersOf(data, lanes, sizes);
      same(
        before,
        peers.map((values, i) => 100 + sum(values.slice(0, lanes[i]).map((x) => x & 7))),
      );
      same(
        least,
        peers.map((values) => Math.min(...values)),
      );
      same(
        votes,
        peers.map((values) => (values.includes(data[5]) ? 1 : 2)),
      );
    });

    test(`shuffles within a ${name} of two dimensions`, async (q) => {
      const data = Float32Array.from(sequence(80, (i) => i + 0.5));
      const [lanes, sizes] = sequence(2, () => new Int32Array(80));
      const [first, mirrored, left, right, paired] = sequence(5, () => new Float32Array(80));
      await q.parallelFor(sycl.ndRange([16, 5], [8, 5]), (item) => {
        const [team, i] = [teamOf(item), item.globalLinearId()];
        lanes[i] = team.localLinearId();
        sizes[i] = team.localLinearRange();
        first[i] = sycl.groupBroadcast(team, data[i]);
        mirrored[i] = sycl.groupShuffle(team, data[i], sizes[i] - 1 - lanes[i]);
        left[i] = sycl.groupShiftLeft(team, data[i], 2);
        right[i] = sycl.groupShiftRight(team, { value: data[i] }).value;
        paired[i] = sycl.groupShuffleXor(team, data[i], 9);
      });
      const from = (source: (lane: number, size: number) => number): number[] =>
        peersOf(data, lanes, sizes).map(
          (values, i) => values[source(lanes[i], sizes[i])] ?? data[i],
        );
      same(
        first,
        from(() => 0),
      );
      same(
        mirrored,
        from((lane, size) => size - 1 - lane),
      );
      same(
        left,
        from((lane) => lane + 2),
      );
      same(
        right,
        from((lane) => lane - 1),
      );
      same(
        paired,
        from((lane) => lane ^ 9),
      );
    });
  }

  test('a combiner may take objects, and gets them in order', async (q) => {
    type Line = { slope: number; offset: number };
    const compose = (a: Line, b: Line): Line => ({
      slope: Math.imul(a.slope, b.slope),
      offset: (Math.imul(a.offset, b.slope) + b.offset) | 0,
    });
    const offsets = new Int32Array(64);
    await q.parallelFor(sycl.ndRange(64, 64), (item) => {
      const i = item.localId();
      offsets[i] = sycl.groupScan(item.group, { slope: 2 * i + 3, offset: i }, compose).offset;
    });
    let line = { slope: 1, offset: 0 };
    same(
      offsets,
      sequence(64, (i) => (line = compose(line, { slope: 2 * i + 3, offset: i })).offset),
    );
  });

  test('one sub-group may run a collective that the others skip', async (q) => {
    const [totals, width] = [new Int32Array(96), new Int32Array(1)];
    await q.parallelFor(sycl.ndRange(96, 96), (item) => {
      const { subGroup } = item;
      if (subGroup.groupId() === 0) totals[item.localId()] = sycl.groupReduce(subGroup, 1);
      item.barrier();
      if (item.localId() === 0) width[0] = Math.min(subGroup.maxLocalRange(), 96);
    });
    assert.ok(width[0] > 0, 'a sub-group has no items');
    same(
      totals,
      sequence(96, (i) => (i < width[0] ? width[0] : 0)),
    );
  });

  test('a shuffle from outside the group is a fault', async (q) => {
    const out = new Int32Array(8);
    const launch = (): sycl.Event =>
      q.parallelFor(sycl.ndRange(8, 8), (item) => {
        const i = item.localId();
        out[i] = sycl.groupShuffle(item.group, i, i + 1);
      });
    await fails(launch, 'kernel', /index 8 is out of bounds for the work-group/);
  });
};
