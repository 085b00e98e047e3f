import {
  arrayViewOf,
  excerpt,
  locate,
  product,
  type AccessKind,
  type AnyFunction,
  type ArrayVariable,
  type BoundKernel,
  type Fault,
  type Span,
} from '@tsycl/compiler';

/** What one work-item did. Items are counted group by group. */
export interface Act {
  readonly item: number;
  readonly span: Span;
}

export interface AccessAct extends Act {
  readonly kind: AccessKind;
  readonly array: ArrayVariable;
}

const VERBS: Record<AccessKind, string> = {
  read: 'reads',
  write: 'writes',
  atomicRead: 'atomically reads',
  atomicWrite: 'atomically writes',
};

/** Puts what the checks find into the terms of the user's source. */
export class Findings {
  private readonly localRange: readonly number[];

  constructor(
    private readonly kernel: BoundKernel,
    private readonly seed?: number,
  ) {
    this.localRange = kernel.request.shape.localRange ?? kernel.range.map(() => 1);
  }

  race(act: AccessAct, index: number, other: AccessAct): Fault {
    const { element, access } = this.elementOf(act.array, index);
    const alias = other.array.slot === act.array.slot ? '' : ` through ${other.array.name}`;
    const there = this.placeOf(other.span);
    const fault = this.fault(
      act,
      `data race: ${this.nameOf(act.item)} ${VERBS[act.kind]} ${element}`,
      `${there.text}: ${this.nameOf(other.item)} ${VERBS[other.kind]} it${alias}\n${there.excerpt}\n` +
        'Use sycl.atomic or a reduction, or put a barrier between them if both are in one group.',
    );
    return { ...fault, access };
  }

  unwritten(act: AccessAct, index: number): Fault {
    const { element, access } = this.elementOf(act.array, index);
    const fault = this.fault(
      act,
      `${this.nameOf(act.item)} reads ${element}, which is uninitialized`,
      act.array.space === 'local'
        ? 'Local memory starts undefined in each group. Write it first, with a barrier before another item reads it.'
        : 'noInit discarded its value, and nothing has written it since. Write it first, or drop noInit.',
    );
    return { ...fault, access };
  }

  rounded(act: Act, calculation: string, exact: bigint): Fault {
    return this.fault(
      act,
      `the integer ${calculation} = ${exact} is past 2^53 and gets rounded, in ${this.nameOf(act.item)}`,
      'Use Math.imul for the low 32 bits of a product, BigInt for 64 bits, or sycl.f64() on an operand to allow rounding.',
    );
  }

  /** Without a span, the other item has ended. */
  divergence(act: Act, otherItem: number, otherSpan?: Span): Fault {
    const there = otherSpan && this.placeOf(otherSpan);
    const other = this.nameOf(otherItem);
    return this.fault(
      act,
      `only some work-items of a group reached this barrier: ${this.nameOf(act.item)} waits here`,
      there
        ? `${there.text}: ${other} waits at another\n${there.excerpt}`
        : `${other} has left the kernel.`,
    );
  }

  private fault({ item, span }: Act, problem: string, more: string): Fault {
    const { file, line, text, excerpt } = this.placeOf(span);
    const order = this.seed === undefined ? '' : `\nTSYCL_CHECKS=seed=${this.seed} repeats this.`;
    const message = `${text}: ${problem}\n${excerpt}\n${more}${order}`;
    return { message, file, line, ...this.idsOf(item) };
  }

  private placeOf(span: Span): { file: string; line: number; text: string; excerpt: string } {
    const location = locate(this.kernel.values[span.slot] as AnyFunction, span.start, span.end);
    const { file, line } = location;
    return { file, line, text: `${file}:${line}`, excerpt: excerpt(location) };
  }

  private nameOf(item: number): string {
    const { globalId } = this.idsOf(item);
    return globalId.length > 0 ? `work-item [${globalId.join(',')}]` : 'the task';
  }

  private idsOf(item: number): Pick<Fault, 'globalId' | 'localId'> {
    const { localRange } = this;
    const groupRange = this.kernel.range.map((size, d) => size / localRange[d]);
    const ids = [...groupRange, ...localRange].map(
      (size, d, sizes) => Math.floor(item / product(sizes.slice(d + 1))) % size || 0,
    );
    const localId = ids.splice(localRange.length);
    return { globalId: ids.map((group, d) => group * localRange[d] + localId[d]), localId };
  }

  private elementOf(
    array: ArrayVariable,
    at: number,
  ): { element: string; access: Fault['access'] } {
    const { element, strides, extents } = arrayViewOf(this.kernel.values[array.slot!])!;
    const index = Math.floor((at * array.element.bytes) / element.bytes);
    const subscripts = strides.map((stride, d) =>
      Math.floor((d > 0 ? index % strides[d - 1] : index) / stride),
    );
    return {
      element: `${array.name}[${subscripts.join('][')}]`,
      access: { array: array.name, index: subscripts.at(-1)!, length: extents.at(-1)! },
    };
  }
}
