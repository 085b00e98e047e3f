import type { Access } from '../memory/coherence';
import type { Storage } from '../memory/storage';

/** What commands on one device need and change, if they run in this order as one command. */
export function mergeAccesses(accesses: readonly (readonly Access[])[]): Access[] {
  const byStorage = new Map<Storage, Map<string, Access>>();
  const overwritten = new Map<Storage, Access[]>();
  for (const ofCommand of accesses) {
    const news = ofCommand.filter(
      ({ storage, start, end }) =>
        !overwritten.get(storage)?.some((done) => done.start <= start && end <= done.end),
    );
    for (const access of news) {
      const { storage, start, end } = access;
      if (!byStorage.has(storage)) byStorage.set(storage, new Map());
      const [ranges, key] = [byStorage.get(storage)!, `${start} ${end}`];
      const earlier = ranges.get(key) ?? access;
      ranges.set(key, {
        ...access,
        needsContents: earlier.needsContents || access.needsContents,
        writes: earlier.writes || access.writes,
      });
      if (access.needsContents) continue;
      if (!overwritten.has(storage)) overwritten.set(storage, []);
      overwritten.get(storage)!.push(access);
    }
  }
  return [...byStorage.values()].flatMap((ranges) => joinNeighbours([...ranges.values()]));
}

/** Each access is tracked at every replay, and a graph often gives each kernel a part of one array. */
function joinNeighbours(accesses: Access[]): Access[] {
  const joined: Access[] = [];
  for (const access of accesses.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    const continues =
      last?.end === access.start &&
      last.location === access.location &&
      last.writes === access.writes &&
      last.needsContents === access.needsContents;
    if (continues) joined[joined.length - 1] = { ...last, end: access.end };
    else joined.push(access);
  }
  return joined;
}
