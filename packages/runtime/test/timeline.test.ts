import { Timeline, Track } from '../dist/trace/timeline';

test('a slice that a clock puts before its source moves after it, and keeps its length and arrow', () => {
  const events = [];
  const timeline = new Timeline({ write: (more) => events.push(...more) } as never);
  const add = (start: number, end: number, sources) =>
    timeline.add(
      new Track('gpu', 'queue'),
      { category: 'kernel', name: 'k', start, end, args: {} },
      sources,
    );
  add(90, 95, [add(100, 110, [])]);
  const of = (phase: string) => events.filter(({ ph }) => ph === phase);
  expect(of('X').map(({ ts, dur }) => [ts, dur])).toEqual([
    [100, 10],
    [100.001, 5],
  ]);
  expect([...of('s'), ...of('f')].map(({ ts }) => ts)).toEqual([100.001, 100.002]);
});
