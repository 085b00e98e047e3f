import type { Node } from 'acorn';
import type { Label, Slot, Span } from '../ir/nodes';
import type { Binding } from '../parse/bindings';
import type { ParsedFunction } from '../parse/parse-function';
import type { Cell } from './cells';
import type { Value } from './values';

/** A statement that `break` or `continue` can name. */
export interface JumpTarget {
  readonly names: readonly string[];
  /** An unlabelled `break` leaves it. */
  readonly breakable: boolean;
  readonly exit: Label;
  /** Of a loop. */
  readonly next?: Label;
}

/** One inlined call of a function. */
export class Frame {
  readonly jumpTargets: JumpTarget[] = [];
  /** In tsycl's own functions, the user's call, to which everything is put down. */
  shownAs?: Span;
  onReturn!: (value: Value) => void;
  private readonly values = new Map<Binding, Value | Cell>();

  /** `slot` holds the captured function whose text this is part of. */
  constructor(
    readonly source: ParsedFunction,
    readonly slot: Slot,
    readonly functionName: string,
    private readonly enclosing?: Frame,
  ) {}

  define(binding: Binding, value: Value | Cell): void {
    this.values.set(binding, value);
  }

  lookUp(binding: Binding): Value | Cell | undefined {
    return this.values.get(binding) ?? this.enclosing?.lookUp(binding);
  }

  spanOf(node: Node): Span {
    if (this.shownAs) return this.shownAs;
    const { origin } = this.source;
    return { slot: this.slot, start: node.start - origin, end: node.end - origin };
  }
}
