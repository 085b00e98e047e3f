import { readFileSync } from 'node:fs';

interface TraceEvent {
  ph: string;
  cat: string;
  name: string;
  id: number;
  pid: number;
  tid: number;
  ts: number;
  dur: number;
  args: { id: number; after?: number[]; estimated?: boolean };
}

/** Checks what a viewer needs of a trace, and returns its slices. */
export function checkTimeline(path: string): TraceEvent[] {
  const events: TraceEvent[] = JSON.parse(readFileSync(path, 'utf8'));
  const ofPhase = (phase: string): TraceEvent[] => events.filter(({ ph }) => ph === phase);
  const slices = ofPhase('X');
  const enclosing = ({ tid, ts }: TraceEvent): TraceEvent[] =>
    slices.filter((slice) => slice.tid === tid && slice.ts < ts && ts < slice.ts + slice.dur);
  const named = ofPhase('M').filter(({ name }) => name === 'thread_name');
  for (const slice of slices) {
    expect(named.some(({ pid, tid }) => pid === slice.pid && tid === slice.tid)).toBe(true);
    expect(enclosing({ ...slice, ts: slice.ts + 0.001 })).toEqual([slice]);
  }
  const tails = new Map(ofPhase('s').map((tail) => [tail.id, tail]));
  const arrows = ofPhase('f').map((head) => {
    const tail = tails.get(head.id)!;
    expect([enclosing(tail).length, enclosing(head).length, tail.ts < head.ts]).toEqual([
      1,
      1,
      true,
    ]);
    return `${enclosing(tail)[0].args.id} ${enclosing(head)[0].args.id}`;
  });
  const edges = slices.flatMap(({ args: { id, after = [] } }) =>
    after.map((from) => `${from} ${id}`),
  );
  expect(edges.length).toBeGreaterThan(0);
  expect(arrows).toEqual(expect.arrayContaining(edges));
  return slices;
}
