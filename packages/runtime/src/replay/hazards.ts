import type { Access } from '../memory/coherence';
import { IntervalMap } from '../memory/interval-map';
import type { Storage } from '../memory/storage';

interface Users {
  writer?: number;
  readers: number[];
}

/**
 * For each launch, the earlier ones that it must come after because of the bytes that they touch.
 * Launches that form a chain get only the one before, since drivers run a plain chain fastest.
 */
export function predecessorsOf(launches: readonly (readonly Access[])[]): number[][] {
  const users = new Map<Storage, IntervalMap<Users>>();
  const runsOf = ({ storage, start, end }: Access): Users[] => {
    if (!users.has(storage)) {
      const copy = (each: Users): Users => ({ ...each, readers: [...each.readers] });
      users.set(storage, new IntervalMap<Users>(storage.size, { readers: [] }, copy));
    }
    return users
      .get(storage)!
      .slice(start, end)
      .map(({ value }) => value);
  };
  /** For each launch, how many from the start of the list it is known to come after. */
  const behind: number[] = [];
  return launches.map((accesses, position) => {
    const after = new Set<number>();
    for (const access of accesses) {
      for (const run of runsOf(access)) {
        if (run.writer !== undefined) after.add(run.writer);
        if (access.writes) {
          for (const reader of run.readers.splice(0)) after.add(reader);
          run.writer = position;
        } else run.readers.push(position);
      }
    }
    after.delete(position);
    const implied = [...after].reduce((most, each) => Math.max(most, behind[each]), 0);
    for (behind[position] = implied; after.has(behind[position]);) behind[position]++;
    return [...after].filter((each) => each >= implied);
  });
}
