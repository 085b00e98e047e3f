import { ARRAY_VIEW, type ArrayView, type Window } from '@tsycl/compiler';
import {
  NO_WORK,
  REGION,
  residenceOf,
  State,
  Storage,
  type Command,
  type Plan,
  type Requirement,
} from '@tsycl/runtime';
import { ensure } from '@tsycl/sycl/internal';
import { Memo } from './memo';
import { refuseOverlaps, type Write } from './overlaps';
import { hullOfBox, spansOfBox, union, type Span, type Spans } from './spans';
import { SpreadStorage } from './spread';
import { AT_ONCE, type Predecessors, type Share, type Team } from './team';
import { sameBox, type Use } from './uses';

export interface PartWindow extends Window {
  readonly standIn: { readonly [ARRAY_VIEW]: ArrayView; readonly [REGION]: Requirement };
}

/** Plans one worker's share, given its window on each array. */
export type SharePlanner = (share: Share, windows: ReadonlyMap<object, PartWindow>) => Plan;

/** What a command does to one storage, by worker. */
interface Effect {
  readonly storage: Storage;
  readonly needs: Spans[];
  readonly writes: Spans[];
}

/** The bytes of one claim. */
interface Footprint {
  readonly hull: Span;
  readonly needs: Spans;
  readonly writes: Spans;
}

const NOTHING = new Storage(0);
const footprints = new Memo<(Footprint | undefined)[]>();

/**
 * Submits one split command: the exchange that its chunks need, the chunks of this process, and the
 * return of what they write to plain arrays. If it throws, no chunk has started and no data is lost.
 */
export function submitStep(
  team: Team,
  shares: readonly Share[],
  uses: readonly Use[],
  planShare: SharePlanner,
  declared: Predecessors,
): Command[] {
  for (const use of uses) refuseIfResident(use, team);
  const storages = new Set(uses.map(({ region }) => region.storage));
  const effects = [...storages].map((storage) => effectOn(storage, uses, shares, team));
  const spreads = new Map([...storages].map((each) => [each, SpreadStorage.of(each, team)]));
  const borrows = storages.size > 1 && [...storages].some(({ borrowed }) => borrowed);
  const after = borrows ? afterAllData(declared, uses, spreads, team) : declared;
  const commands: Command[][] = [];
  team.commands++;
  try {
    for (const use of uses) {
      const spread = spreads.get(use.region.storage)!;
      footprintsOf(use).forEach((each, k) => each && spread.reserve(shares[k].worker, each.hull));
    }
    for (const { storage, needs } of effects)
      commands.push(spreads.get(storage)!.supply(needs, after));
    const plans = shares.flatMap((share, k) => {
      if (!share.worker.queue) return [];
      const windowOn = (use: Use): PartWindow =>
        windowOf(use, k, share, spreads.get(use.region.storage)!);
      return planShare(share, new Map(uses.map((use) => [use.array, windowOn(use)])));
    });
    for (const { storage, needs, writes } of effects)
      spreads.get(storage)!.forgetFailures(needs, writes);
    commands.push(plans.map((plan) => team.submit(plan, after)));
    for (const { storage, writes } of effects) {
      const spread = spreads.get(storage)!;
      spread.noteWrites(writes);
      if (storage.borrowed) commands.push(spread.gather(union(writes), after));
    }
  } finally {
    for (const [storage, spread] of spreads) if (storage.borrowed) void spread.release();
  }
  return commands.flat();
}

/** A host task that the command follows through other data may still change its plain arrays. */
function afterAllData(
  { events, previous }: Predecessors,
  uses: readonly Use[],
  spreads: ReadonlyMap<Storage, SpreadStorage>,
  team: Team,
): Predecessors {
  const earlier = uses.flatMap(({ region, claims }) =>
    spreads.get(region.storage)!.commandsBefore(
      region,
      claims.some((claim) => claim?.writes),
    ),
  );
  const gates = [...new Set(earlier)]
    .filter(({ state }) => state < State.Done)
    .map((follows) => team.submit({ work: NO_WORK, accesses: [], follows }, AT_ONCE));
  return { events: [...events, ...gates], previous };
}

function refuseIfResident({ name, region }: Use, { own }: Team): void {
  ensure(
    !region.storage.borrowed ||
      own.every(({ queue }) => !queue || !residenceOf(region, queue.device)),
    () => `A distributed queue cannot use ${name} while it is mapped to one of its devices.`,
  );
}

function effectOn(
  storage: Storage,
  uses: readonly Use[],
  shares: readonly Share[],
  { workers }: Team,
): Effect {
  const needs = Array<Spans>(workers.length).fill([]);
  const writes = [...needs];
  const allWrites: Write[] = [];
  for (const use of uses.filter(({ region }) => region.storage === storage)) {
    footprintsOf(use).forEach((footprint, k) => {
      if (!footprint) return;
      const { index } = shares[k].worker;
      needs[index] = union([needs[index], footprint.needs]);
      writes[index] = union([writes[index], footprint.writes]);
      if (footprint.writes.length > 0)
        allWrites.push({ use, share: shares[k], spans: footprint.writes });
    });
  }
  refuseOverlaps(allWrites);
  return { storage, needs, writes };
}

/** By share. */
function footprintsOf({ claims, view, region: { start } }: Use): (Footprint | undefined)[] {
  return footprints.get(claims, `${start} ${view.element.bytes} ${view.strides}`, () =>
    claims.map(
      (claim) =>
        claim && {
          hull: hullOfBox(claim.window, view, start),
          needs: claim.discards ? [] : spansOfBox(claim.window, view, start),
          writes: claim.writes ? spansOfBox(claim.writes, view, start) : [],
        },
    ),
  );
}

function windowOf(
  use: Use,
  position: number,
  { worker }: Share,
  spread: SpreadStorage,
): PartWindow {
  const { view, region: whole } = use;
  const claim = use.claims[position];
  const zeros = view.extents.map(() => 0);
  const { offset, range } = claim?.window ?? { offset: zeros, range: zeros };
  const { storage, start, end } = claim
    ? spread.regionOn(worker, hullOfBox(claim.window, view, whole.start))
    : { storage: NOTHING, start: 0, end: 0 };
  const writes = claim?.writes !== undefined;
  // Other elements may lie between the window's rows, and those must be kept.
  const isDense = end - start === range.reduce((bytes, size) => bytes * size, view.element.bytes);
  const discards = writes && claim.discards && isDense && sameBox(claim.writes!, claim.window);
  const standIn = { [ARRAY_VIEW]: view, [REGION]: { storage, start, end, writes, discards } };
  return { offset, range, standIn };
}
