/**
 * WGSL for Dawn. How arrays share buffers is known only at a launch, so the first line lists the
 * parameters, and the adapter declares `launch`, `GROUP_SIZE` and the memory (docs/adapters.md).
 */
import type { Geometry, Image, Parameter } from '../../image';
import type { ArrayVariable, Kernel, Type, Variable } from '../../ir/nodes';
import { validate, type ValidatedKernel } from '../../ir/validate';
import { allState, contains } from '../../ir/walk';
import { compensateSums } from '../../passes/compensate-sums';
import { convergeAtBarriers } from '../../passes/converge-at-barriers';
import { narrowComparisons } from '../../passes/narrow-comparisons';
import { chooseMapping, type GpuMapping } from '../gpu-mapping';
import { Signature, type EmitOptions } from '../signature';
import { bare, Writer } from '../writer';
import { libraryFor } from './library';
import { MemoryPrinter } from './memory';
import { StatementPrinter } from './statements';
import { applied, converted, literal, wgslType } from './values';

const BUILT_IN_VALUES = [
  '@builtin(workgroup_id) dispatched: vec3u',
  '@builtin(local_invocation_id) local: vec3u',
  '@builtin(local_invocation_index) thread: u32',
].join(', ');

const VALUE_TYPES: Partial<Record<Type, string>> = { bool: 'i32', bigI64: 'i64', bigU64: 'u64' };

export function emitWgsl(kernel: Kernel, options: EmitOptions): Image {
  const machine = validate(convergeAtBarriers(compensateSums(narrowComparisons(kernel))));
  return new WgslEmitter(machine, chooseMapping(kernel, options)).image();
}

class WgslEmitter {
  private readonly out = new Writer();
  private readonly signature: Signature;
  private readonly memory: MemoryPrinter;
  private readonly routines: StatementPrinter;
  private readonly state: Kernel['reductions'][number]['state'];

  constructor(
    private readonly kernel: ValidatedKernel,
    private readonly mapping: GpuMapping,
  ) {
    this.signature = new Signature(kernel);
    this.memory = new MemoryPrinter(kernel, this.signature);
    this.routines = new StatementPrinter(this.signature, this.memory, this.name);
    this.state = allState(kernel);
  }

  image(): Image {
    const { kernel, mapping, routines, memory } = this;
    const { entry, parameters, sites } = this.signature;
    const reduces = kernel.reductions.length > 0;
    routines.routine('item', kernel.body);
    kernel.reductions.forEach((reduction, k) => {
      for (const step of ['reset', 'merge', 'finish'] as const)
        routines.routine(`${step}${k}`, reduction[step]);
    });
    this.entryPoint(entry, () => this.main());
    if (reduces) this.entryPoint(`${entry}_finish`, () => this.finish());
    if (this.signature.canFault) this.faultReporting();
    const code = [
      ...this.declarations(),
      '',
      routines.out,
      this.out,
      ...memory.helpers.values(),
    ].join('\n');
    // Dawn cannot see that the turns of `convergeAtBarriers` keep a group together.
    const directives = contains(kernel.body, 'barrier')
      ? ['enable chromium_disable_uniformity_analysis;']
      : [];
    const header = ['// tsycl:', ...parameters.map((each) => this.describe(each))].join(' ');
    const oneGroup: Geometry['localSize'] = [mapping.finishThreads, 1, 1];
    return {
      source: [header, ...directives, code, ...libraryFor(code), ''].join('\n'),
      entry,
      parameters,
      sites,
      geometry: mapping.geometry,
      layout: mapping.layout,
      finish: reduces
        ? { globalSize: oneGroup, localSize: oneGroup, entry: `${entry}_finish` }
        : undefined,
    };
  }

  private readonly name = (thing: Variable | ArrayVariable): string => this.signature.nameOf(thing);

  private describe(parameter: Parameter): string {
    if (parameter.kind === 'array') return this.memory.accessOf(parameter);
    if (parameter.kind !== 'input') return parameter.kind === 'faultRecord' ? 'atomic' : 'i32';
    return VALUE_TYPES[parameter.variable.type] ?? parameter.variable.type;
  }

  private positionOf(kind: Parameter['kind']): number {
    return this.signature.parameters.findIndex((parameter) => parameter.kind === kind);
  }

  private declarations(): string[] {
    const { kernel, memory, mapping, state } = this;
    const variables = [
      ...kernel.inputs,
      ...Object.values(kernel.ids).flat(),
      ...state.flatMap(({ accumulator, other }) => [accumulator, other]),
    ];
    const slots = Math.max(mapping.threads, mapping.finishThreads);
    return [
      ...variables.map((each) => `var<private> ${this.name(each)}: ${wgslType(each.type)};`),
      ...kernel.arrays
        .filter(({ space }) => space === 'local' || space === 'private')
        .map((array) => memory.declaration(array)),
      ...state.map(
        ({ partials, other }) =>
          `var<workgroup> ${this.shared(partials)}: array<${wgslType(other.type)}, ${slots}>;`,
      ),
      ...(memory.fenced ? ['var<private> finished: u32;'] : []),
      ...this.routines.declarations,
    ];
  }

  private entryPoint(name: string, writeBody: () => void): void {
    const { out } = this;
    out.line('@compute @workgroup_size(GROUP_SIZE.x, GROUP_SIZE.y, GROUP_SIZE.z)');
    out.braces(`fn ${name}(${BUILT_IN_VALUES})`, () => {
      this.signature.parameters.forEach((parameter, k) => {
        if (parameter.kind !== 'input') return;
        const { type } = parameter.variable;
        this.define(parameter.variable, `launch.a${k}`, type === 'bool' ? 'i32' : type);
      });
      this.run('reset');
      writeBody();
      if (this.signature.canFault) out.line('if (failedSite != 0u) { report(); }');
    });
  }

  private main(): void {
    const { kernel, mapping, out } = this;
    if (kernel.shape.dimensions === 0) return out.line('item();');
    out.line('let group = groupId(dispatched);');
    if (kernel.shape.localRange) this.groups();
    else if (mapping.linear) this.strided();
    else this.grid();
    if (this.state.length === 0) return;
    const position = 'group.x + launch.groups.x * (group.y + launch.groups.y * group.z)';
    this.reduceGroup(mapping.threads, () => {
      for (const { partials, accumulator } of this.state)
        out.line(this.memory.store(partials, `(${position})`, this.name(accumulator)));
    });
  }

  private groups(): void {
    const { ids, shape, range } = this.kernel;
    const sizes = shape.localRange!;
    // The `min` changes no value. It states a bound, which a driver may know already.
    ids.local.forEach((id, d) =>
      this.define(id, `min(local.${this.axis(d)}, ${sizes[d] - 1}u)`, 'u32'),
    );
    if (this.mapping.linear) {
      const counts = range.map((size, d) => {
        const count = applied('div', size.type, this.name(size), literal(sizes[d], size.type));
        return converted(count, size.type, 'u32');
      });
      this.defineCoordinates(ids.group, 'group.x', counts, 'u32');
    } else {
      ids.group.forEach((id, d) => this.define(id, `group.${this.axis(d)}`, 'u32'));
    }
    ids.global.forEach((id, d) => {
      const [group, local] = [ids.group[d], ids.local[d]].map((each) => this.as(id.type, each));
      const origin = applied('mul', id.type, group, literal(sizes[d], id.type));
      this.define(id, applied('add', id.type, origin, local), id.type);
    });
    this.out.line('item();');
  }

  /** A thread for each item, in groups that may reach past the range. */
  private grid(): void {
    const { kernel, out } = this;
    const type = this.mapping.narrow ? 'u32' : 'i64';
    const inside = kernel.ids.global.map((id, d) => {
      const [group, size, local] = ['group', 'GROUP_SIZE', 'local'].map((vector) =>
        converted(`${vector}.${this.axis(d)}`, 'u32', type),
      );
      const position = applied('add', type, applied('mul', type, group, size), local);
      this.define(id, position, type);
      return applied('lt', type, position, this.as(type, kernel.range[d]));
    });
    out.line(`if (${inside.join(' && ')}) { item(); }`);
  }

  /** Groups stride over the flattened range. Each thread has several items' loads in flight. */
  private strided(): void {
    const { kernel, out } = this;
    const { threads, itemsPerThread, narrow } = this.mapping;
    const type = narrow ? 'u32' : 'i64';
    const sizes = kernel.range.map((size) => this.as(type, size));
    const plus = (a: string, count: number): string =>
      count === 0 ? a : applied('add', type, a, literal(count, type));
    const inTiles = (groups: string): string =>
      applied('mul', type, converted(groups, 'u32', type), literal(threads * itemsPerThread, type));
    const inRange = (position: string): string => applied('lt', type, position, 'total');
    const item = (position: string): void => {
      this.defineCoordinates(kernel.ids.global, position, sizes, type);
      out.line('item();');
    };
    const positions = Array.from({ length: itemsPerThread }, (_, k) => plus('at', k * threads));
    out.line(
      `let total = ${sizes.reduce((a, b) => applied('mul', type, a, b))};`,
      `var at = ${applied('add', type, inTiles('group.x'), converted('thread', 'u32', type))};`,
    );
    const oneTile = narrow && this.state.length === 0;
    out.braces(`${oneTile ? 'if' : 'while'} ${inRange(positions.at(-1)!)}`, () => {
      positions.forEach(item);
      out.line(`at = ${bare(applied('add', type, 'at', inTiles('launch.groups.x')))};`);
    });
    if (itemsPerThread === 1) return;
    out.braces(`for (; ${inRange('at')}; at = ${plus('at', threads)})`, () => item('at'));
  }

  private finish(): void {
    const { out, memory } = this;
    const threads = this.mapping.finishThreads;
    const count = `u32(launch.a${this.positionOf('partialCount')})`;
    out.braces(`for (var part = thread; part < ${count}; part += ${threads}u)`, () =>
      this.mergeFrom((partials) => memory.load(partials, 'part')),
    );
    this.reduceGroup(threads, () => this.run('finish'));
  }

  /** Merges the group's accumulators pairwise, and gives the result to its first thread. */
  private reduceGroup(threads: number, useResult: () => void): void {
    const { out } = this;
    const firstGap = (2 ** Math.ceil(Math.log2(threads))) >> 1;
    out.braces(`for (var gap = ${firstGap}u; gap > 0u; gap >>= 1u)`, () => {
      out.braces('if (thread >= gap && thread < 2u * gap)', () => {
        for (const { partials, accumulator } of this.state)
          out.line(`${this.shared(partials)}[thread] = ${this.name(accumulator)};`);
      });
      out.line('workgroupBarrier();');
      out.braces(`if (thread < gap && thread + gap < ${threads}u)`, () =>
        this.mergeFrom((partials) => `${this.shared(partials)}[thread + gap]`),
      );
    });
    out.braces('if (thread == 0u)', useResult);
  }

  private mergeFrom(elementOf: (partials: ArrayVariable) => string): void {
    for (const { other, partials } of this.state)
      this.out.line(`${this.name(other)} = ${elementOf(partials)};`);
    this.run('merge');
  }

  private run(step: 'reset' | 'merge' | 'finish'): void {
    this.out.line(...this.kernel.reductions.map((_, k) => `${step}${k}();`));
  }

  /**
   * A thread notes its first fault, and reports it at its end: drivers inline every call, and so
   * would compile the report for each check. Whoever first sets the record's spare word fills it.
   */
  private faultReporting(): void {
    const { out } = this;
    const k = this.positionOf('faultRecord');
    const { global, local } = this.kernel.ids;
    const ids = [...global, ...local];
    const kept = (id: Variable): string => `${this.name(id)}_failed`;
    const fields = [global, local].flatMap((list) =>
      [0, 1, 2].map((d) => (list[d] ? converted(kept(list[d]), list[d].type, 'f64') : 'vec2u()')),
    );
    out.line(
      'var<private> failedSite: u32;',
      'var<private> details: vec4u;',
      ...ids.map((id) => `var<private> ${kept(id)}: ${wgslType(id.type)};`),
    );
    out.braces('fn fail(site: u32, detail: vec2u, limit: vec2u)', () =>
      out.braces('if (failedSite == 0u)', () =>
        out.line(
          'failedSite = site;',
          'details = vec4u(detail, limit);',
          ...ids.map((id) => `${kept(id)} = ${this.name(id)};`),
        ),
      ),
    );
    out.braces('fn report()', () =>
      out.line(
        `let record = launch.a${k} >> 2u;`,
        `if (load${k}(record + 1u) != 0u || atomicOr(&memory${k}[record + 1u], 1u) != 0u) { return; }`,
        `store${k}(record, failedSite);`,
        `let fields = array(details.xy, details.zw, ${fields.join(', ')});`,
        `for (var at = launch.zero; at < 16u; at++) { store${k}(record + 2u + at, fields[at / 2u][at % 2u]); }`,
      ),
    );
  }

  /** Sets `ids` to the coordinates of position `linear` in a space of the given sizes. */
  private defineCoordinates(
    ids: readonly Variable[],
    linear: string,
    sizes: readonly string[],
    type: Type,
  ): void {
    ids.forEach((id, d) => {
      const quotient = sizes.slice(d + 1).reduce((a, b) => applied('div', type, a, b), linear);
      this.define(id, d === 0 ? quotient : applied('rem', type, quotient, sizes[d]), type);
    });
  }

  private define(variable: Variable, value: string, type: Type): void {
    this.out.line(`${this.name(variable)} = ${bare(converted(value, type, variable.type))};`);
  }

  private as(type: Type, variable: Variable): string {
    return converted(this.name(variable), variable.type, type);
  }

  private shared(partials: ArrayVariable): string {
    return `${this.name(partials)}_shared`;
  }

  private axis(dimension: number): string {
    return 'xyz'[this.kernel.shape.dimensions - 1 - dimension];
  }
}
