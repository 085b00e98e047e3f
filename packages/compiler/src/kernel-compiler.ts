import type { ArrayAccess } from './analysis/access';
import {
  MAX_SIZE_BUILT_AHEAD,
  placeholderFor,
  shapesOf,
  type ArgumentType,
  type ScalarType,
} from './argument-types';
import { arrayViewOf } from './capture/array-view';
import type { AnyFunction } from './capture/inspector';
import { excerpt, locate } from './capture/locate';
import { CaptureRecorder, ROOT } from './capture/plan';
import { HostReader } from './capture/reader';
import type { KernelFacts } from './explanation';
import { locateSites, readFault, type Fault, type LocatedSite } from './fault-record';
import type { Aliasing, Image, Target } from './image';
import type { FaultSite, Input, Shape, Slot } from './ir/nodes';
import { lowerKernel, type KernelRoot } from './lower/lower-kernel';
import { CompileError, Refusal } from './refusal';
import {
  NamedKernelReader,
  specialized,
  type ConstantValues,
  type SpecializationConstant,
} from './specialization';
import { Template, type CodeOptions, type Scalar } from './template';

const MAX_KERNEL_TEXTS = 2000;
const MAX_TEMPLATES_PER_KERNEL = 64;

/** The identity of a named kernel, which holds its free variables as they were at first use. */
export class KernelName {
  readonly reader = new NamedKernelReader();

  constructor(readonly text: string) {}
}

export interface KernelRequest extends KernelRoot, CodeOptions {
  readonly name?: KernelName;
  readonly shape: Shape;
  readonly range: readonly number[];
  /** The kernel gets a number, where it would otherwise get a tuple of one. */
  readonly scalarId: boolean;
  /** With false, asserts are compiled out. */
  readonly asserts: boolean;
  readonly constants?: ConstantValues;
  /** Asks for the code that serves every launch with these types, which `args` are known to have. */
  readonly signature?: readonly ArgumentType[];
}

/** A named kernel with its signature, before any launch. */
export interface AheadRequest extends Pick<
  KernelRequest,
  'fn' | 'constants' | 'asserts' | keyof CodeOptions
> {
  readonly name: KernelName;
  readonly signature: readonly ArgumentType[];
  readonly localRange?: readonly number[];
}

/** A template, and what a launch must have in common with the one that it was lowered for. */
interface Variant {
  readonly key: string;
  readonly template: Template;
  /** Those that a named kernel has folded into its code. */
  readonly constants: readonly (readonly [SpecializationConstant, Scalar])[];
  readonly argumentSlots: readonly Slot[];
}

/** A kernel with the values that it captured at one submission. */
export class BoundKernel {
  readonly range: readonly number[];
  readonly argumentSlots: readonly Slot[];
  readonly template: Template;

  constructor(
    private readonly variant: Pick<Variant, 'template' | 'argumentSlots'>,
    /** By slot. */
    readonly values: readonly unknown[],
    readonly request: KernelRequest,
  ) {
    this.template = variant.template;
    this.argumentSlots = variant.argumentSlots;
    this.range = request.range;
  }

  get accesses(): readonly ArrayAccess[] {
    return this.template.accesses;
  }

  get plan(): Template['plan'] {
    return this.template.plan;
  }

  /** The arrays and scalars that its code takes at run time, in order of first mention. */
  get variables(): { slot: Slot; name: string }[] {
    const { kernel, plan } = this.template;
    const arrays = kernel.arrays.flatMap(({ slot, name }) => (slot ? [{ slot, name }] : []));
    const scalars = kernel.inputs.flatMap(({ input, name }) =>
      input!.kind === 'captured' && !plan.pins(input!.slot) ? [{ slot: input!.slot, name }] : [],
    );
    return [...arrays, ...scalars].sort((a, b) => a.slot - b.slot);
  }

  /** The same code over another range, with other values of the same types for `variables`. */
  with(replaced: ReadonlyMap<Slot, unknown>, range: readonly number[]): BoundKernel {
    const values = this.values.map((value, slot) => replaced.get(slot) ?? value);
    return new BoundKernel(this.variant, values, { ...this.request, range });
  }

  /** Whether the code fits only these values of its scalar arguments. */
  get pinsArguments(): boolean {
    const { signature, constants } = this.request;
    const others = { ...this.request, args: signature!.map((type) => placeholderFor(type, 2)) };
    return !specialized(constants, () => this.template.plan.replay(others, new HostReader()));
  }

  /** The code for this launch, and its sizes. An empty range gets the code for a range of one. */
  compile(aliasing: Aliasing): { image: Image; geometry: ReturnType<Image['geometry']> } {
    try {
      const { kernel } = this.template;
      const range = this.range.map((size, d) => size || (kernel.shape.localRange?.[d] ?? 1));
      const inputs = kernel.inputs.map(({ input }) => this.valueOf(input!, range));
      const image = this.imageBuiltAhead(inputs) ?? this.template.imageFor(inputs, aliasing);
      return { image, geometry: image.geometry(range) };
    } catch (error) {
      throw presented(error, this.values);
    }
  }

  /**
   * Right after `compile`: a test of whether the image would serve as well if one argument had
   * another value of the same type. Undefined if that cannot be told.
   */
  scalarsServedBy(image: Image): ((argument: number, value: Scalar) => boolean) | undefined {
    const { template, argumentSlots } = this;
    const serves = template.inputsServedBy(image);
    const pinned = argumentSlots.map((slot) => template.plan.pins(slot));
    const positions = argumentSlots.map((slot) =>
      template.kernel.inputs.findIndex(
        ({ input }) => input!.kind === 'captured' && input!.slot === slot,
      ),
    );
    return (
      serves && ((k, value) => !pinned[k] && (positions[k] < 0 || serves(positions[k], value)))
    );
  }

  explain(): KernelFacts {
    return this.template.explain(this.inputs());
  }

  inputs(): Scalar[] {
    return this.template.kernel.inputs.map(({ input }) => this.valueOf(input!));
  }

  /** `sites` are those of the image that wrote the record. */
  readFault(record: Float64Array, sites: readonly FaultSite[]): Fault | undefined {
    const siteAt = (position: number): LocatedSite =>
      locateSites([sites[position]], this.values)[0];
    return readFault(record, siteAt, this.range.length);
  }

  valueOf(input: Input, range = this.range): Scalar {
    if (input.kind === 'range') return range[input.dimension];
    const value = this.values[input.slot];
    if (input.kind === 'captured') return value as Scalar;
    return arrayViewOf(value)![input.kind === 'extent' ? 'extents' : 'strides'][input.dimension];
  }

  private imageBuiltAhead(inputs: readonly Scalar[]): Image | undefined {
    const { signature } = this.request;
    if (!signature) return undefined;
    const typeOf = (slot: Slot): ScalarType | undefined => {
      const type = signature[this.argumentSlots.indexOf(slot)];
      return type?.kind === 'scalar' ? type.type : undefined;
    };
    const covered = this.template.kernel.inputs.every(({ input }, k) =>
      input!.kind === 'captured'
        ? typeOf(input!.slot)
        : (inputs[k] as number) <= MAX_SIZE_BUILT_AHEAD,
    );
    return covered ? this.template.imageForTypes((slot) => typeOf(slot)!) : undefined;
  }
}

/** Compiles kernels for one device, and remembers the work. */
export class KernelCompiler {
  private readonly closures = new Map<string, Variant[]>();
  private named = new WeakMap<KernelName, Variant[]>();

  constructor(private readonly target: Target) {}

  /** Reads what the kernel captures. Throws a CompileError if it cannot be compiled. */
  bind(request: KernelRequest): BoundKernel {
    return specialized(request.constants, (read) => this.bindSpecialized(request, read));
  }

  /** Binds placeholders. Undefined if the function takes more than its signature and a work-item. */
  bindAhead(request: AheadRequest): BoundKernel | undefined {
    const args = request.signature.map((type) => placeholderFor(type, 1));
    const refusals: unknown[] = [];
    try {
      for (const form of shapesOf(request.fn, args.length, request.localRange)) {
        const range = form.shape.localRange ?? Array<number>(form.shape.dimensions).fill(1);
        try {
          return this.bind({ ...request, ...form, args, reductions: [], range });
        } catch (error) {
          refusals.push(error);
        }
      }
    } catch (error) {
      refusals.push(presented(error, []));
    }
    if (refusals.length > 0) throw refusals[0];
    return undefined;
  }

  /** Drops all that was remembered. */
  forget(): void {
    this.closures.clear();
    this.named = new WeakMap();
  }

  private bindSpecialized(
    request: KernelRequest,
    read: () => ConstantValues | undefined,
  ): BoundKernel {
    const { name, shape, args, reductions, scalarId, precision, boundsChecks, asserts } = request;
    const key = `${shape.dimensions} ${shape.localRange} ${scalarId} ${args.length} ${reductions.length} ${precision} ${boundsChecks} ${request.fastMath} ${asserts}`;
    const variants = this.variantsOf(request);
    const reader = new HostReader();
    let captures: CaptureRecorder | undefined;
    try {
      for (const variant of variants) {
        const fits =
          variant.key === key &&
          variant.constants.every(([constant, value]) => Object.is(constant.value, value));
        const values = fits && variant.template.plan.replay(request, reader);
        if (values) return new BoundKernel(variant, values, request);
      }
      const recorder = (captures = new CaptureRecorder(request, reader, name?.reader));
      const template = this.lower(request, recorder);
      const argumentSlots = args.map((_, k) =>
        recorder.read('property', recorder.read('property', ROOT, 'args'), String(k)),
      );
      const variant = { key, template, argumentSlots, constants: [...((name && read()) ?? [])] };
      variants.unshift(variant);
      variants.splice(MAX_TEMPLATES_PER_KERNEL);
      return new BoundKernel(variant, captures.values, request);
    } catch (error) {
      throw presented(error, captures?.values ?? []);
    }
  }

  private variantsOf({ name, fn }: KernelRequest): Variant[] {
    if (name) {
      if (!this.named.has(name)) this.named.set(name, []);
      return this.named.get(name)!;
    }
    const text = Function.prototype.toString.call(fn);
    if (!this.closures.has(text)) {
      if (this.closures.size >= MAX_KERNEL_TEXTS) this.closures.clear();
      this.closures.set(text, []);
    }
    return this.closures.get(text)!;
  }

  private lower(request: KernelRequest, captures: CaptureRecorder): Template {
    const { name, shape, scalarId, precision, boundsChecks, fastMath } = request;
    const kernel = lowerKernel(captures, {
      name: name?.text,
      shape,
      scalarId,
      asserts: request.asserts,
      subGroupSize: this.target.subGroupSize,
      fixFreeVariables: name !== undefined,
      serialReductions: this.target.format === 'javascript',
      debuggable: this.target.format === 'javascript',
    });
    return new Template(
      captures.finish(),
      kernel,
      { precision, boundsChecks, fastMath },
      this.target,
    );
  }
}

function presented(error: unknown, values: readonly unknown[]): unknown {
  if (!(error instanceof Refusal)) return error;
  const { span, message, remedy, code } = error;
  const fn = span && (values[span.slot] as AnyFunction | undefined);
  if (typeof fn !== 'function') return new CompileError(code, `${message} ${remedy}`);
  const location = locate(fn, span!.start, span!.end);
  const { file, line, column } = location;
  return new CompileError(
    code,
    `${file}:${line}:${column}: ${message}\n${excerpt(location)}\n${remedy}`,
  );
}
