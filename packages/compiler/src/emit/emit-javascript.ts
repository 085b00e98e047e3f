/**
 * The body of a function that returns an object of generator functions, one for each entry point.
 * Each takes an array of arguments, with memory as byte views, and perhaps a `LaunchObserver`. It
 * yields between batches of items.
 */
import type { InstrumentedImage } from '../checks/instrumentation';
import { FAULT_RECORD_LENGTH } from '../fault-record';
import type { Parameter } from '../image';
import { isBig, product } from '../ir/build';
import type { ArrayVariable, Kernel, Statement, Variable } from '../ir/nodes';
import { validate, type ValidatedKernel } from '../ir/validate';
import { allState, contains, countAssignments, someStatement } from '../ir/walk';
import { fastestFirst } from './gpu-mapping';
import { inType, JS_PRELUDE } from './js-expressions';
import { JavaScriptStatements, MappingWriter, ROUNDING_PRELUDE } from './js-statements';
import { Signature } from './signature';

const PRELUDE = [
  "'use strict';",
  ...JS_PRELUDE,
  ...ROUNDING_PRELUDE,
  'const same = Object.is;',
  'const view = (Type, bytes) => new Type(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT));',
  'const inRuns = (count, size) => Array.from({ length: Math.ceil(count / size) }, (_, run) => Array.from({ length: Math.min(size, count - run * size) }, (_, k) => run * size + k));',
];

/**
 * Takes a group from barrier to barrier. An item yields the site at which it waits, negated if it
 * waits only for its run of the order, and all that wait for each other must yield the same.
 */
const RUN_IN_STEP = `let ordersMemory;
function runInStep(items, order, origin) {
  const stops = items.map(() => 0);
  const everyone = order.flat();
  const agree = (ids) => {
    const waiting = ids.find((id) => stops[id] !== 0);
    const other = ids.find((id) => stops[id] !== stops[waiting]);
    if (waiting === undefined || other === undefined) return true;
    observer?.diverged(waiting, Math.abs(stops[waiting]), other, Math.abs(stops[other]));
    report(Math.abs(stops[waiting]), [], origin, []);
    return false;
  };
  for (;;) {
    for (const run of order) {
      observer?.enterRun();
      for (;;) {
        for (const id of run) {
          observer?.enterItem(id);
          stops[id] = items[id].next().value ?? 0;
        }
        if (failed || !agree(run)) return;
        if (stops[run[0]] >= 0) break;
        if (ordersMemory) observer?.passBarrier('subGroup');
      }
    }
    if (observer?.failed || !agree(everyone) || stops[0] === 0) return;
    observer?.passBarrier('group');
  }
}`.split('\n');

export function emitJavaScript(kernel: Kernel): InstrumentedImage {
  return new JavaScriptEmitter(validate(kernel)).image();
}

class JavaScriptEmitter {
  private readonly out = new MappingWriter();
  private readonly signature: Signature;
  private readonly statements: JavaScriptStatements;
  private readonly synchronises: boolean;

  constructor(private readonly kernel: ValidatedKernel) {
    this.signature = new Signature(kernel, true);
    this.statements = new JavaScriptStatements(kernel, this.signature, this.out);
    this.synchronises = contains(kernel.body, 'barrier');
  }

  image(): InstrumentedImage {
    const { kernel, out } = this;
    const { entry, parameters, sites } = this.signature;
    const entries = kernel.reductions.length > 0 ? [entry, `${entry}_finish`] : [entry];
    out.line(...PRELUDE);
    this.entryPoint(entry, () => this.main());
    if (entries[1]) this.entryPoint(entries[1], () => this.finish());
    out.line(`return { ${entries.join(', ')} };`);
    const localSize = fastestFirst(kernel.shape.localRange ?? []);
    const { accesses, roundings } = this.statements;
    return {
      source: out.toString(),
      entry,
      parameters,
      sites,
      geometry: (range) => ({ globalSize: fastestFirst(range), localSize, partialCount: 1 }),
      layout: { kind: 'exact', localSize },
      finish: entries[1]
        ? { entry: entries[1], globalSize: [1, 1, 1], localSize: [1, 1, 1] }
        : undefined,
      instrumentation: { accesses, roundings, lines: out.spans },
    };
  }

  private readonly name = (thing: Variable | ArrayVariable): string => this.signature.nameOf(thing);

  private entryPoint(name: string, writeBody: () => void): void {
    const { kernel, out, signature } = this;
    out.braces(`function* ${name}(args, observer)`, () => {
      signature.parameters.forEach((parameter, k) =>
        out.line(
          `const ${signature.nameOfParameter(parameter)} = ${unpack(parameter, `args[${k}]`)};`,
        ),
      );
      out.line('let failed = false, at, old;');
      if (signature.canFault) {
        out.braces('function report(site, details, globalId, localId)', () =>
          out.line(
            'if (failed) return;',
            'failed = true;',
            'new Int32Array(faultRecord.buffer, faultRecord.byteOffset, 1)[0] = site;',
            '[details, globalId, localId].forEach((values, k) => faultRecord.set(values, [1, 3, 6][k]));',
          ),
        );
      }
      for (const { state, reset } of kernel.reductions) {
        for (const { accumulator, other } of state)
          out.line(`let ${this.statements.list([accumulator, other])};`);
        out.braces('', () => this.declaredBody(reset));
      }
      writeBody();
    });
  }

  private main(): void {
    const { kernel, out } = this;
    const { global, local, group } = kernel.ids;
    const ids = this.statements.list([...global, ...local, ...group]);
    this.declareArrays('local');
    out.braces(`function${this.synchronises ? '*' : ''} item(${ids})`, () => {
      out.line('let at, old;');
      this.declareArrays('private');
      this.declaredBody(kernel.body);
    });
    const { localRange } = kernel.shape;
    const items = product(localRange ?? []);
    if (this.synchronises) out.line(...RUN_IN_STEP);
    if (localRange) {
      const usesSubGroups = someStatement(
        kernel.body,
        (statement) => statement.kind === 'barrier' && statement.scope === 'subGroup',
      );
      const size = usesSubGroups ? kernel.subGroupSize : items;
      out.line(`const runs = inRuns(${items}, ${size});`);
      out.line(`const nextOrder = () => observer?.localOrder(${size}) ?? runs;`);
    }
    const counts = kernel.range.map((size, d) =>
      localRange ? `(${this.name(size)} / ${localRange[d]})` : this.name(size),
    );
    const batch = Math.ceil((contains(kernel.body, 'loop') ? 16 : 4096) / items);
    out.line(`const groups = ${counts.join(' * ') || 1};`);
    out.braces('for (let done = 0, turn = 0; done < groups; done++)', () => {
      this.splitId('observer ? observer.nextGroup() : done', localRange ? group : global, counts);
      if (localRange) this.runGroup(localRange, ids);
      else out.line(`item(${ids});`);
      out.line(
        'if (failed || observer?.failed) return;',
        `if (++turn === ${batch}) { turn = 0; yield; }`,
      );
    });
    for (const { accumulator, partials } of allState(kernel)) {
      out.line(`${this.name(partials)}[0] = ${this.name(accumulator)};`);
    }
  }

  private runGroup(localRange: readonly number[], ids: string): void {
    const { out } = this;
    const { global, local, group } = this.kernel.ids;
    const origin = group.map((id, d) => `${this.name(id)} * ${localRange[d]}`);
    const declareIds = (): void => {
      this.splitId('id', local, localRange.map(String));
      local.forEach((id, d) =>
        out.line(`const ${this.name(global[d])} = ${origin[d]} + ${this.name(id)};`),
      );
    };
    if (!this.synchronises) {
      return out.braces('for (const id of nextOrder()[0])', () => {
        declareIds();
        out.line('observer?.enterItem(id);', `item(${ids});`);
      });
    }
    out.line('const items = [];');
    out.braces(`for (let id = 0; id < ${product(localRange)}; id++)`, () => {
      declareIds();
      out.line(`items.push(item(${ids}));`);
    });
    out.line(`runInStep(items, nextOrder(), [${origin.join(', ')}]);`);
  }

  /** Declares the ids that make up a linear one. */
  private splitId(linear: string, ids: readonly Variable[], counts: readonly string[]): void {
    this.out.line(`let rest = ${linear};`);
    for (let d = ids.length - 1; d > 0; d--) {
      const id = this.name(ids[d]);
      this.out.line(`const ${id} = rest % ${counts[d]};`, `rest = (rest - ${id}) / ${counts[d]};`);
    }
    if (ids.length > 0) this.out.line(`const ${this.name(ids[0])} = rest;`);
  }

  private finish(): void {
    const { kernel, out } = this;
    out.line('observer?.finish();');
    for (const id of [...kernel.ids.global, ...kernel.ids.local])
      out.line(`const ${this.name(id)} = 0;`);
    this.declareArrays('private');
    for (const { state, merge, finish } of kernel.reductions) {
      out.braces('if (partialCount > 0)', () => {
        for (const { other, partials } of state)
          out.line(`${this.name(other)} = ${this.name(partials)}[0];`);
        this.declaredBody(merge);
      });
      out.braces('', () => this.declaredBody(finish));
    }
  }

  private declareArrays(space: 'local' | 'private'): void {
    for (const array of this.kernel.arrays) {
      if (array.space !== space) continue;
      this.out.line(
        `const ${this.name(array)} = new ${array.element.Array.name}(${array.length});`,
      );
    }
  }

  private declaredBody(body: readonly Statement[]): void {
    const variables = [...countAssignments(body).keys()].filter(({ storage }) => !storage);
    if (variables.length > 0) this.out.line(`let ${this.statements.list(variables)};`);
    this.statements.body(body);
  }
}

function unpack(parameter: Parameter, argument: string): string {
  switch (parameter.kind) {
    case 'array':
      return `view(${parameter.array.element.Array.name}, ${argument})`;
    case 'faultRecord':
      return `new Float64Array(${argument}.buffer, ${argument}.byteOffset, ${FAULT_RECORD_LENGTH})`;
    case 'input': {
      const { type } = parameter.variable;
      if (type === 'f32' || isBig(type)) return inType(argument, type);
      return type === 'bool' ? `${argument} !== 0` : argument;
    }
    default:
      return argument;
  }
}
