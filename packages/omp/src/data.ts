/** The constructs that only map and move data. */
import type { Queue } from '@tsycl/sycl';
import { ensure, show } from '@tsycl/sycl/internal';
import {
  readClauses,
  STRUCTURED,
  type EnterClauses,
  type ExitClauses,
  type Item,
  type MapClauses,
  type UpdateClauses,
} from './clauses';
import { Construct } from './construct';

/** An open `target data` region. Disposal ends it. */
export interface DataRegion extends AsyncDisposable {
  dispose(): Promise<void>;
}

/** `target enter data`: maps each array or raises its count, and copies `to` arrays that are new. */
export async function enterData(clauses: EnterClauses): Promise<void> {
  await apply('enter', readClauses('enterData()', clauses, ['to', 'alloc']));
}

/** `target exit data`: lowers each count. At 0 it copies `from` arrays back, and unmaps. */
export async function exitData(clauses: ExitClauses): Promise<void> {
  await apply('exit', readClauses('exitData()', clauses, ['from', 'release', 'delete']));
}

/** `target update`: copies mapped arrays, or parts of them, and skips the others. */
export async function update(clauses: UpdateClauses): Promise<void> {
  await apply('update', readClauses('update()', clauses, ['to', 'from'], ['present']));
}

/** `target data`: keeps the arrays mapped while `body` runs, and gives what it returns. */
export function data<T>(clauses: MapClauses, body: () => T | PromiseLike<T>): Promise<T>;
/** `target data`: keeps the arrays mapped until the region is disposed. */
export function data(clauses: MapClauses): Promise<DataRegion>;
export async function data(clauses: MapClauses, body?: () => unknown): Promise<unknown> {
  ensure(
    body === undefined || typeof body === 'function',
    () => `The body of data() must be a function, not ${show(body)}.`,
  );
  const read = readClauses('data()', clauses, STRUCTURED);
  await apply('enter', read);
  let ending: Promise<void> | undefined;
  const dispose = (): Promise<void> => (ending ??= apply('end', read));
  if (!body) return { dispose, [Symbol.asyncDispose]: dispose };
  let result: unknown;
  try {
    result = await body();
  } catch (error) {
    // What made the body fail is the cause of any failure to copy back.
    await dispose().catch(() => {});
    throw error;
  }
  await dispose();
  return result;
}

async function apply(
  step: 'enter' | 'exit' | 'end' | 'update',
  { queue, items }: { queue?: Queue; items: readonly Item[] },
): Promise<void> {
  if (!queue) return;
  const construct = new Construct(queue);
  construct[step](items);
  try {
    await construct.finish();
  } catch (error) {
    // Nobody ends a region whose start was an error.
    if (step === 'enter') construct.abandon(items);
    throw error;
  }
}
