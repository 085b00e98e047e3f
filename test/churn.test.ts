import { runForked } from 'tsycl/mock';

const rounds = Number(process.env.CHURN_ROUNDS ?? 15_000);

test(`${rounds} rounds of create, submit, read and dispose keep memory and handles flat`, async () => {
  const { stdout, stderr } = await runForked('./fixtures/churn.js', {
    args: [String(rounds)],
    env: { NODE_OPTIONS: '--expose-gc' },
    timeoutMs: 110_000,
  });
  expect(stderr).toBe('');
  const { early, late, wrong, leaks } = JSON.parse(stdout);
  expect([wrong, leaks, late.handles]).toEqual([0, 0, early.handles]);
  // The heap drifts as V8 optimises, but by less than one command kept from each round.
  expect(late.heap - early.heap).toBeLessThan(2 ** 20);
}, 120_000);
