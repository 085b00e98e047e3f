import type { Node } from 'acorn';
import type { CaptureRecorder } from '../capture/plan';
import type { Slot, Variable } from '../ir/nodes';
import { LIMITS } from '../limits';
import { Refusal } from '../refusal';
import { Builder } from './builder';
import type { Frame } from './frame';
import { HostCopies } from './host-copies';
import type { LoweringOptions } from './lower-kernel';
import type { RecordValue, Value } from './values';

/** The state of lowering one kernel. */
export class Lowering {
  readonly builder = new Builder();
  readonly records: RecordValue[] = [];
  /** Each gives its value once the kernel is lowered. */
  readonly names: { name: string; functionName: string; held: () => Value | undefined }[] = [];
  readonly hostValues = new Map<Slot, Value>();
  /** The functions being inlined, outermost first. */
  readonly callStack: unknown[] = [];
  globalIds: readonly Variable[] = [];
  /** False while a reduction's own code is lowered. */
  inKernelBody = false;
  frame!: Frame;

  private readonly copies = { objects: new HostCopies(this), lists: new HostCopies(this) };
  private nodes = 0;
  private nesting = 0;

  constructor(
    readonly captures: CaptureRecorder,
    readonly options: LoweringOptions,
  ) {}

  get isNdRange(): boolean {
    return this.options.shape.localRange !== undefined;
  }

  copiesOf(lists: boolean): HostCopies {
    return lists ? this.copies.lists : this.copies.objects;
  }

  /** Refuses the source that is being lowered. */
  refuse(problem: string, remedy: string, code?: Refusal['code']): never {
    throw new Refusal(this.builder.span, problem, remedy, code);
  }

  /** Attributes what `lower` builds or refuses to `node`. */
  at<T>(node: Node, lower: () => T): T {
    const outer = this.builder.span;
    this.builder.span = this.frame.spanOf(node);
    this.spend(1);
    if (++this.nesting > LIMITS.nesting) {
      this.refuse(
        `The kernel nests expressions, statements and calls more than ${LIMITS.nesting} deep.`,
        'Split long expressions into several statements.',
      );
    }
    const result = lower();
    this.nesting--;
    this.builder.span = outer;
    return result;
  }

  /** Counts work towards the limit on a kernel's size. */
  spend(nodes: number): void {
    if ((this.nodes += nodes) <= LIMITS.nodes) return;
    this.refuse(
      `With its helpers inlined, the kernel is past the limit of ${LIMITS.nodes} syntax nodes.`,
      'Use loops in place of repeated calls, or split it into several kernels.',
    );
  }
}
