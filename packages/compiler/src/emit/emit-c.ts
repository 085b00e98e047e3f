/**
 * C for a CPU. An entry point is `void f(const void *args, long long share, long long shares)`,
 * where `args` points to a struct of the parameters. Each call runs one share of the range.
 */
import type { Geometry, Image } from '../image';
import { isFloat, product } from '../ir/build';
import type { Expression, Kernel, Statement, StatementOf, Variable } from '../ir/nodes';
import { validate, type ValidatedKernel } from '../ir/validate';
import { contains, countAssignments, ownVariables } from '../ir/walk';
import { splitAtBarriers } from '../passes/split-at-barriers';
import { C_TYPES, storageType, type Dialect } from './c-dialect';
import { FUSE_MACRO, fusedOperands } from './c-multiply-add';
import { CPrinter, reportFunction } from './c-printer';
import { laneLibrary, MAX_LANES, MIN_LANES } from './lanes/library';
import { MAX_STEP, planLanes, readPolicy } from './lanes/plan';
import { LaneRow, type RowPrinter } from './lanes/row';
import type { EmitOptions } from './signature';
import { bare } from './writer';

const C: Dialect = {
  types: C_TYPES,
  helperQualifiers: 'static inline',
  restrict: 'restrict',
  infinity: 'INFINITY',
  nan: 'NAN',
  countLeadingZeros: '__builtin_clz',
  unfusedF64: {},
  atomic(operator, type, space) {
    // One thread runs the whole of a group, so its local memory needs no locked instructions.
    if (space === 'local' && operator === 'compareExchange' && !isFloat(type)) {
      return '*p == e ? (*p = a, e) : *p';
    }
    if (space === 'local' || isFloat(type)) return undefined;
    if (operator === 'compareExchange') return '__sync_val_compare_and_swap(p, e, a)';
    if (operator === 'exchange') return '__atomic_exchange_n(p, a, __ATOMIC_RELAXED)';
    const fetches = /^(add|sub|and|or|xor)$/.test(operator);
    return fetches ? `__atomic_fetch_${operator}(p, a, __ATOMIC_RELAXED)` : undefined;
  },
  fences: { group: ';', device: '__atomic_thread_fence(__ATOMIC_SEQ_CST);' },
};

/** More shares than threads, so that a thread with cheap items takes over from a busy one. */
const SHARES_PER_THREAD = 64;
/** Below this many loop-free items, waking another thread costs more than it saves. */
const MIN_SIMPLE_ITEMS_PER_SHARE = 16_384;

/** An f32 sum runs for this many items, at full vector width, before it moves into an f64. */
const ITEMS_PER_F32_SUM = 4096;

export function emitC(kernel: Kernel, options: EmitOptions): Image {
  const split = kernel.shape.localRange ? splitAtBarriers(kernel) : kernel;
  return new CEmitter(validate(split), options).image();
}

class CEmitter extends CPrinter {
  private groupVariables = new Set<Variable>();

  /** The most work-items that lie side by side, in a row of the range or of a group. */
  private readonly width: number;
  private readonly maxLanes: number;
  private usesLanes = false;
  private uniqueCount = 0;

  constructor(
    kernel: ValidatedKernel,
    private readonly options: EmitOptions,
  ) {
    super(kernel, C, options.aliasing);
    const { localRange, dimensions } = kernel.shape;
    // The length of a lone row is left out, so that a new size needs no new build.
    this.width = localRange?.at(-1) ?? (dimensions > 1 ? options.rangeBounds.at(-1)!.hi : Infinity);
    const roundedUp = 2 ** Math.ceil(Math.log2(localRange?.at(-1) ?? MAX_LANES));
    this.maxLanes = Math.max(MIN_LANES, Math.min(roundedUp, MAX_LANES));
  }

  image(): Image {
    const { kernel, signature, out } = this;
    const { entry, parameters, sites } = signature;
    const reduces = kernel.reductions.length > 0;
    out.line('struct args {', ...parameters.map((each) => `  ${this.parameter(each)};`), '};');
    this.entryPoint(entry, () => this.main());
    if (reduces) this.entryPoint(`${entry}_finish`, () => this.finish());

    const claim =
      '!*(volatile int *)record && __sync_bool_compare_and_swap((int *)record, 0, site)';
    const report = reportFunction('static __attribute__((cold, noinline))', '', claim);
    const itemsPerGroup = Math.max(
      contains(kernel.body, 'loop') ? 1 : MIN_SIMPLE_ITEMS_PER_SHARE,
      product(kernel.shape.localRange ?? []),
    );
    const maxGroups = this.options.target.computeUnits * SHARES_PER_THREAD;
    if (this.usesLanes) {
      const library = laneLibrary(out.toString(), this.maxLanes, C, this.operation.bind(this));
      this.helpers.set('lanes', library);
    }
    return {
      source: this.source([
        '#include <math.h>',
        '#include <stdbool.h>',
        FUSE_MACRO,
        ...(signature.canFault ? [report] : []),
      ]),
      entry,
      parameters,
      sites,
      geometry(range) {
        const partialCount = Math.min(Math.ceil(product(range) / itemsPerGroup), maxGroups);
        return { ...sharesAsGeometry(partialCount), partialCount };
      },
      layout: { kind: 'shares', itemsPerGroup, groupsPerUnit: SHARES_PER_THREAD },
      finish: reduces ? { ...sharesAsGeometry(1), entry: `${entry}_finish` } : undefined,
    };
  }

  protected override expression(expression: Expression): string {
    const fused = expression.kind === 'operation' && fusedOperands(expression);
    if (!fused) return super.expression(expression);
    return `FUSE(${fused.map((operand) => bare(this.expression(operand))).join(', ')})`;
  }

  protected fault(report: string): void {
    this.out.line(`report(faultRecord, ${report});`, 'return;');
  }

  protected groupStatement(statement: Statement): void {
    const { body } = statement as StatementOf<'forEachItem'>;
    const { ids, shape } = this.kernel;
    const lanes = this.lanesFor(body);
    const loopFrom = (d: number): void => {
      const [id, size] = [this.name(ids.local[d]), shape.localRange![d]];
      if (d < ids.local.length - 1) {
        return this.out.braces(`for (int ${id} = 0; ${id} < ${size}; ${id}++)`, () =>
          loopFrom(d + 1),
        );
      }
      this.row(body, lanes, { type: 'int', first: '0', last: String(size) }, () => {
        this.define(ids.local[d], 'column');
        this.defineGlobalIdsFromLocal();
      });
    };
    this.accumulating(lanes, () => loopFrom(0));
  }

  /** The body gets the arguments as parameters, because only there is `restrict` honoured. */
  private entryPoint(name: string, writeBody: () => void): void {
    const { out, signature } = this;
    const shares = ['long long share', 'long long shares'];
    const declared = [...signature.parameters.map((each) => this.parameter(each)), ...shares];
    const passed = signature.parameters.map((each) => `args->${signature.nameOfParameter(each)}`);
    out.braces(`static inline void ${name}_body(${declared.join(', ')})`, writeBody);
    out.braces(`void ${name}(const struct args *args, ${shares.join(', ')})`, () =>
      out.line(`${name}_body(${[...passed, 'share', 'shares'].join(', ')});`),
    );
  }

  private main(): void {
    const { kernel, out } = this;
    if (kernel.shape.dimensions === 0) return this.item(kernel.body);
    const grouped = kernel.shape.localRange !== undefined;
    const sizes = grouped ? this.groupCounts() : kernel.range.map((size) => this.name(size));
    // Shares are whole vectors, unless that would leave a thread without work.
    const threads = readPolicy() === 'always' ? 1 : this.options.target.computeUnits;
    const grain = grouped
      ? '1'
      : `units < ${MAX_STEP * threads} ? (units + ${threads - 1}) / ${threads} : ${MAX_STEP}`;
    out.line(
      `const long long units = ${['1ll', ...sizes].join(' * ')}, grain = ${grain};`,
      'const long long grains = (units + grain - 1) / grain, extra = grains % shares;',
      'const long long begin = (grains / shares * share + (share < extra ? share : extra)) * grain;',
      'const long long limit = begin + (grains / shares + (share < extra)) * grain;',
      'const long long end = limit < units ? limit : units;',
    );
    this.startReductions();
    this.withWideSums(() => (grouped ? this.groups(sizes) : this.rows(sizes)));
    this.storeTo('share');
  }

  private groups(counts: readonly string[]): void {
    const { kernel, out } = this;
    this.groupVariables = ownVariables(kernel.body);
    // A masked access names a whole vector, and the compiler must see that one could fit.
    for (const array of kernel.arrays.filter(({ space }) => space === 'local')) {
      const length = Math.max(array.length!, MAX_LANES);
      out.line(`_Alignas(64) ${storageType(C, array.element)} ${this.name(array)}[${length}];`);
    }
    out.braces('for (long long group = begin; group < end; group++)', () => {
      this.defineCoordinates(kernel.ids.group, 'group', counts);
      // A fault of the group as a whole is put down to its first item.
      for (const id of kernel.ids.local) this.define(id, '0');
      this.defineGlobalIdsFromLocal();
      this.declaredBody(kernel.body);
      this.flushSums();
    });
  }

  /** Walks the share row by row, so that the inner loop runs along the fastest dimension. */
  private rows(sizes: readonly string[]): void {
    const { kernel, out } = this;
    const width = sizes.at(-1)!;
    const type = kernel.range.at(-1)!.type === 'i32' ? 'int' : 'long long';
    out.braces('for (long long at = begin; at < end;)', () => {
      this.defineCoordinates(kernel.ids.global.slice(0, -1), `at / ${width}`, sizes.slice(0, -1));
      const most = this.f32Sums().length > 0 && ITEMS_PER_F32_SUM;
      out.line(
        `const long long left = ${most ? `end - at > ${most} ? ${most} : ` : ''}end - at;`,
        `const ${type} first = at % ${width};`,
        `const ${type} last = left < ${width} - first ? first + left : ${width};`,
        'at += last - first;',
      );
      const lanes = this.lanesFor(kernel.body);
      this.accumulating(lanes, () =>
        this.row(kernel.body, lanes, { type, first: 'first', last: 'last' }, () =>
          this.define(kernel.ids.global.at(-1)!, 'column'),
        ),
      );
      this.flushSums();
    });
  }

  /** Undefined if the work-items of a row are to run `body` one at a time. */
  private lanesFor(body: readonly Statement[]): LaneRow | undefined {
    const { kernel, width, maxLanes, groupVariables: shared } = this;
    const ids = [...kernel.ids.global.slice(-1), ...kernel.ids.local.slice(-1)];
    const fastMath = this.options.fastMath ?? false;
    const plan = planLanes(kernel, { body, ids, width, maxLanes, shared, fastMath });
    this.usesLanes ||= plan !== undefined;
    return plan && new LaneRow(kernel, plan, this.rowPrinter());
  }

  private accumulating(lanes: LaneRow | undefined, writeLoop: () => void): void {
    return lanes ? lanes.withAccumulators(writeLoop) : writeLoop();
  }

  /** Runs `body` for each `column` from `first` up to `last`. */
  private row(
    body: readonly Statement[],
    lanes: LaneRow | undefined,
    { type, first, last }: Record<'type' | 'first' | 'last', string>,
    defineIds: () => void,
  ): void {
    if (lanes) return lanes.print(first, last, defineIds);
    this.hintIndependence(body);
    this.out.braces(`for (${type} column = ${first}; column < ${last}; column++)`, () => {
      defineIds();
      this.item(body);
    });
  }

  private rowPrinter(): RowPrinter {
    return {
      out: this.out,
      name: (thing) => this.name(thing),
      typeOf: (value) => this.typeOf(value),
      expression: (expression) => this.expression(expression),
      define: (variable, value) => this.define(variable, value),
      routine: (body) => this.routine(body),
      storageOf: (array) => storageType(C, array.element),
      startReductions: () => this.startReductions(),
      mergeFrom: (index, arrayOf) => this.mergeFrom(index, arrayOf),
      unique: () => this.uniqueCount++,
    };
  }

  private f32Sums(): string[] {
    return this.kernel.reductions
      .filter(
        ({ nativeOperator, state }) =>
          nativeOperator === '+' && state[0].accumulator.type === 'f32',
      )
      .map(({ state }) => this.name(state[0].accumulator));
  }

  /** Gives each f32 sum an f64 for `flushSums` to move it into, so that it does not stall at 2^24. */
  private withWideSums(writeLoop: () => void): void {
    for (const sum of this.f32Sums()) this.out.line(`double ${sum}_wide = 0;`);
    writeLoop();
    for (const sum of this.f32Sums()) this.out.line(`${sum} = ${sum}_wide;`);
  }

  private flushSums(): void {
    for (const sum of this.f32Sums()) this.out.line(`${sum}_wide += ${sum};`, `${sum} = 0;`);
  }

  private item(body: readonly Statement[]): void {
    this.declareArrays('private');
    this.declaredBody(body, this.groupVariables);
  }

  /** Lets the C compiler vectorise the next loop, unless its work-items share state. */
  private hintIndependence(body: readonly Statement[]): void {
    if (contains(body, 'fault', 'atomic', 'fence')) return;
    const assigned = countAssignments(body);
    if ([...assigned.keys()].some((variable) => this.groupVariables.has(variable))) return;
    const reductions = this.kernel.reductions.filter(({ state }) =>
      assigned.has(state[0].accumulator),
    );
    if (reductions.some(({ nativeOperator }) => !nativeOperator)) return;
    const clauses = reductions.map(
      ({ state, nativeOperator }) =>
        ` reduction(${nativeOperator} : ${this.name(state[0].accumulator)})`,
    );
    this.out.line(`#pragma omp simd${clauses.join('')}`);
  }

  private finish(): void {
    const { kernel, out } = this;
    for (const id of [...kernel.ids.global, ...kernel.ids.local]) this.define(id, '0');
    this.declareArrays('private');
    this.startReductions();
    this.withWideSums(() =>
      out.braces('for (int part = 0; part < partialCount; part++)', () => {
        this.mergeFrom('part');
        this.flushSums();
      }),
    );
    for (const { finish } of kernel.reductions) this.routine(finish);
  }
}

function sharesAsGeometry(shares: number): Geometry {
  return { globalSize: [shares, 1, 1], localSize: [1, 1, 1] };
}
