import type { Slot, Span } from '../ir/nodes';
import { Refusal } from '../refusal';
import type { Lowering } from './context';

/**
 * A copy of a captured object has only its own enumerable fields, so a field that a record lacks is
 * undefined only if no copied object has it. In a loop, the copy may be lowered after the read.
 */
export class HostCopies {
  private readonly slots = new Set<Slot>();
  private readonly missing = new Map<string, Span>();

  constructor(private readonly lowering: Lowering) {}

  noteCopy(slot: Slot): void {
    if (this.slots.has(slot)) return;
    this.slots.add(slot);
    for (const name of this.missing.keys()) this.refuseIfHidden(slot, name);
  }

  noteMissing(name: string): void {
    if (this.missing.has(name)) return;
    this.missing.set(name, this.lowering.builder.span);
    for (const slot of this.slots) this.refuseIfHidden(slot, name);
  }

  private refuseIfHidden(slot: Slot, name: string): void {
    const { captures } = this.lowering;
    this.lowering.spend(1);
    if (!captures.pin(captures.read('hides', slot, name))) return;
    throw new Refusal(
      this.missing.get(name),
      `This may be a copy of a captured object's own enumerable fields, and ${name} is not one of them.`,
      'Capture plain objects, or use the object with no choice, index or reassignment.',
    );
  }
}
