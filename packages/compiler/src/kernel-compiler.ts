import type { ArrayAccess } from './analysis/access';
import { arrayViewOf } from './capture/array-view';
import type { AnyFunction } from './capture/inspector';
import { excerpt, locate } from './capture/locate';
import { CaptureRecorder } from './capture/plan';
import { FrozenReader, HostReader } from './capture/reader';
import type { Aliasing, Image, Target } from './image';
import type { Input, Shape } from './ir/nodes';
import { lowerKernel, type KernelRoot } from './lower/lower-kernel';
import { CompileError, Refusal } from './refusal';
import { Template, type CodeOptions, type Scalar } from './template';

const MAX_KERNEL_TEXTS = 2000;
const MAX_TEMPLATES_PER_KERNEL = 64;

/** The identity of a named kernel, which holds its free variables as they were at first use. */
export class KernelName {
  readonly reader = new FrozenReader();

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
}

/** A kernel with the values that it captured at one submission. */
export class BoundKernel {
  constructor(
    private readonly template: Template,
    /** By slot. */
    readonly values: readonly unknown[],
    readonly range: readonly number[],
  ) {}

  get accesses(): readonly ArrayAccess[] {
    return this.template.accesses;
  }

  /** The code for this launch, and its sizes. An empty range gets the code for a range of one. */
  compile(aliasing: Aliasing): { image: Image; geometry: ReturnType<Image['geometry']> } {
    try {
      const { kernel } = this.template;
      const range = this.range.map((size, d) => size || (kernel.shape.localRange?.[d] ?? 1));
      const inputs = kernel.inputs.map(({ input }) => this.valueOf(input!, range));
      const image = this.template.imageFor(inputs, aliasing);
      return { image, geometry: image.geometry(range) };
    } catch (error) {
      throw presented(error, this.values);
    }
  }

  valueOf(input: Input, range = this.range): Scalar {
    if (input.kind === 'range') return range[input.dimension];
    const value = this.values[input.slot];
    if (input.kind === 'captured') return value as Scalar;
    return arrayViewOf(value)![input.kind === 'extent' ? 'extents' : 'strides'][input.dimension];
  }
}

type Templates = { key: string; template: Template }[];

/** Compiles kernels for one device, and remembers the work. */
export class KernelCompiler {
  private readonly closures = new Map<string, Templates>();
  private readonly named = new WeakMap<KernelName, Templates>();

  constructor(private readonly target: Target) {}

  /** Reads what the kernel captures. Throws a CompileError if it cannot be compiled. */
  bind(request: KernelRequest): BoundKernel {
    const { shape, args, reductions, scalarId, precision, boundsChecks, asserts } = request;
    const key = `${shape.dimensions} ${shape.localRange} ${scalarId} ${args.length} ${reductions.length} ${precision} ${boundsChecks} ${asserts}`;
    const templates = this.templatesOf(request);
    const reader = new HostReader();
    let captures: CaptureRecorder | undefined;
    try {
      for (const entry of templates) {
        const values = entry.key === key && entry.template.plan.replay(request, reader);
        if (values) return new BoundKernel(entry.template, values, request.range);
      }
      captures = new CaptureRecorder(request, reader, request.name?.reader);
      const template = this.lower(request, captures);
      templates.unshift({ key, template });
      templates.splice(MAX_TEMPLATES_PER_KERNEL);
      return new BoundKernel(template, captures.values, request.range);
    } catch (error) {
      throw presented(error, captures?.values ?? []);
    }
  }

  private templatesOf({ name, fn }: KernelRequest): Templates {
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
    const { name, shape, scalarId, precision, boundsChecks } = request;
    const kernel = lowerKernel(captures, {
      name: name?.text,
      shape,
      scalarId,
      asserts: request.asserts,
      subGroupSize: this.target.subGroupSize,
      fixFreeVariables: name !== undefined,
      serialReductions: this.target.format === 'c' || this.target.format === 'javascript',
    });
    return new Template(captures.finish(), kernel, { precision, boundsChecks }, this.target);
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
