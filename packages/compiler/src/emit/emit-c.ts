/**
 * C for a CPU. An entry point is `void f(const void *args, long long share, long long shares)`,
 * where `args` points to a struct of the parameters. Each call runs one share of the range.
 */
import type { Geometry, Image } from '../image';
import { isFloat, product } from '../ir/build';
import type { Kernel, Statement, StatementOf, Variable } from '../ir/nodes';
import { validate } from '../ir/validate';
import { contains, countAssignments } from '../ir/walk';
import { splitAtBarriers } from '../passes/split-at-barriers';
import { C_TYPES, type Dialect } from './c-dialect';
import { CPrinter, ownVariables, reportFunction } from './c-printer';
import type { EmitOptions } from './signature';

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
  return new CEmitter(validate(split), C, options.aliasing).image(options);
}

class CEmitter extends CPrinter {
  private groupVariables = new Set<Variable>();

  image({ target }: EmitOptions): Image {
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
    const maxGroups = target.computeUnits * SHARES_PER_THREAD;
    return {
      source: this.source([
        '#include <math.h>',
        '#include <stdbool.h>',
        ...(signature.canFault ? [report] : []),
      ]),
      entry,
      parameters,
      sites,
      geometry(range) {
        const partialCount = Math.min(Math.ceil(product(range) / itemsPerGroup), maxGroups);
        return { ...sharesAsGeometry(partialCount), partialCount };
      },
      layout: { kind: 'linear', localSize: [1, 1, 1], itemsPerGroup, maxGroups },
      finish: reduces ? { ...sharesAsGeometry(1), entry: `${entry}_finish` } : undefined,
    };
  }

  protected fault(report: string): void {
    this.out.line(`report(faultRecord, ${report});`, 'return;');
  }

  protected groupStatement(statement: Statement): void {
    const { body } = statement as StatementOf<'forEachItem'>;
    const { ids, shape } = this.kernel;
    const loopFrom = (d: number): void => {
      if (d === ids.local.length) {
        this.defineGlobalIdsFromLocal();
        return this.item(body);
      }
      if (d === ids.local.length - 1) this.vectorise(body);
      const id = this.name(ids.local[d]);
      this.out.braces(`for (int ${id} = 0; ${id} < ${shape.localRange![d]}; ${id}++)`, () =>
        loopFrom(d + 1),
      );
    };
    loopFrom(0);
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
    out.line(
      `const long long units = ${['1ll', ...sizes].join(' * ')}, extra = units % shares;`,
      'const long long begin = units / shares * share + (share < extra ? share : extra);',
      'const long long end = begin + units / shares + (share < extra);',
    );
    this.startReductions();
    this.withWideSums(() => (grouped ? this.groups(sizes) : this.rows(sizes)));
    this.storeTo('share');
  }

  private groups(counts: readonly string[]): void {
    const { kernel, out } = this;
    this.groupVariables = ownVariables(kernel.body);
    this.declareArrays('local', '_Alignas(64) ');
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
      this.vectorise(kernel.body);
      out.braces(`for (${type} column = first; column < last; column++)`, () => {
        this.define(kernel.ids.global.at(-1)!, 'column');
        this.item(kernel.body);
      });
      this.flushSums();
    });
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

  /** Work-items are independent, so the next loop may run as vector lanes unless they share state. */
  private vectorise(body: readonly Statement[]): void {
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
