/** OpenMP's rules for reference counts and copies. */
import { planCopy, withUserErrors, type Command, type Region } from '@tsycl/runtime';
import type { Queue } from '@tsycl/sycl';
import { commandsOf, ensure } from '@tsycl/sycl/internal';
import type { Item } from './clauses';
import { Mapping } from './mapping';

type Mapped = readonly [Item, Mapping];

/**
 * What one construct does to a device. Counts change at once, in program order, and copies are
 * commands that the data orders. A step that is refused changes nothing.
 */
export class Construct {
  private readonly commands: Command[] = [];

  constructor(readonly queue: Queue) {}

  enter(items: readonly Item[]): void {
    // Whatever the order of the clauses, a part then shares the mapping of its whole.
    const largestFirst = items.toSorted((a, b) => sizeOf(b.region) - sizeOf(a.region));
    this.lookUp(items);
    const created = new Set<Mapping>();
    const create = ({ region }: Item): Mapping => {
      const mapping = Mapping.allocate(region, this.queue);
      created.add(mapping);
      return mapping;
    };
    try {
      const mapped = largestFirst.map((item): Mapped => [
        item,
        Mapping.find(item.region, this.queue) ?? create(item),
      ]);
      for (const [item, mapping] of mapped) {
        const copies = item.type === 'to' || item.type === 'tofrom';
        if (copies && (item.always || created.has(mapping))) this.copyIn(item, mapping);
      }
      for (const mapping of distinctMappings(mapped)) mapping.count++;
    } catch (error) {
      for (const mapping of created) mapping.remove();
      throw error;
    }
  }

  exit(items: readonly Item[]): void {
    const mapped = this.lookUp(items);
    const counts = new Map(distinctMappings(mapped).map((each) => [each, each.count - 1]));
    for (const [{ type }, mapping] of mapped) {
      if (type === 'delete' && mapping.count !== Infinity) counts.set(mapping, 0);
    }
    for (const [item, mapping] of mapped) {
      const copies = item.type === 'from' || item.type === 'tofrom';
      if (copies && (item.always || counts.get(mapping) === 0)) this.copyOut(item, mapping);
    }
    for (const [mapping, count] of counts) if ((mapping.count = count) === 0) mapping.remove();
  }

  /** The end of a region that `enter` began, where `present` no longer applies. */
  end(items: readonly Item[]): void {
    this.exit(items.map((item) => ({ ...item, present: false })));
  }

  /** Undoes `enter`, and copies nothing back. */
  abandon(items: readonly Item[]): void {
    this.end(items.map((item) => ({ ...item, type: 'release' })));
  }

  update(items: readonly Item[]): void {
    for (const [item, mapping] of this.lookUp(items)) {
      if (item.type === 'to') this.copyIn(item, mapping);
      else this.copyOut(item, mapping);
    }
  }

  /** Waits for all its copies and for `others`, and then throws the first failure. */
  async finish(...others: PromiseLike<void>[]): Promise<void> {
    const outcomes = this.commands.splice(0).map((command) => command.outcome());
    for (const result of await Promise.allSettled([...others, ...outcomes])) {
      if (result.status === 'rejected') throw result.reason;
    }
  }

  /** Those that are mapped. */
  private lookUp(items: readonly Item[]): Mapped[] {
    return items.flatMap((item): Mapped[] => {
      const mapping = Mapping.find(item.region, this.queue);
      ensure(
        mapping || !item.present,
        () =>
          `${item.name} has the modifier present, but its ${sizeOf(item.region)} bytes are not present on ${this.queue.device.name}.`,
      );
      return mapping ? [[item, mapping]] : [];
    });
  }

  private copyIn({ region }: Item, mapping: Mapping): void {
    this.commands.push(submitCopy(region, mapping.onDevice(region), this.queue));
  }

  private copyOut({ region }: Item, mapping: Mapping): void {
    this.commands.push(submitCopy(mapping.onDevice(region), region, this.queue));
  }
}

/** Unlike `queue.copy`, it takes a mapped array for its bytes on the host. */
export function submitCopy(source: Region, target: Region, queue: Queue): Command {
  const commands = commandsOf(queue);
  return withUserErrors(() => commands.submit(planCopy([{ source, target }], commands), []));
}

/** A count changes at most once in a construct, however many of its items share the mapping. */
function distinctMappings(mapped: readonly Mapped[]): Mapping[] {
  return [...new Set(mapped.map(([, mapping]) => mapping))];
}

function sizeOf({ start, end }: Region): number {
  return end - start;
}
