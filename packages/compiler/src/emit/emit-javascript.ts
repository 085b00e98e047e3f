/**
 * The body of a function that returns an object of generator functions, one for each entry point.
 * Each takes an array of arguments, with memory as byte views, and yields between batches of items.
 */
import { FAULT_RECORD_LENGTH } from '../fault-record';
import type { Image, Parameter } from '../image';
import { product } from '../ir/build';
import type { ArrayVariable, Expression, Kernel, Statement, Variable } from '../ir/nodes';
import { validate, type ValidatedKernel } from '../ir/validate';
import { contains, countAssignments } from '../ir/walk';
import { fastestFirst } from './gpu-mapping';
import { JS_PRELUDE, jsExpression } from './js-expressions';
import { Signature } from './signature';
import { bare, Writer } from './writer';

const PRELUDE = [
  "'use strict';",
  ...JS_PRELUDE,
  'const view = (Type, bytes) => new Type(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / Type.BYTES_PER_ELEMENT));',
];

export function emitJavaScript(kernel: Kernel): Image {
  return new JavaScriptEmitter(validate(kernel)).image();
}

class JavaScriptEmitter {
  private readonly out = new Writer();
  private readonly signature: Signature;
  private readonly synchronises: boolean;

  constructor(private readonly kernel: ValidatedKernel) {
    this.signature = new Signature(kernel, true);
    this.synchronises = contains(kernel.body, 'barrier');
  }

  image(): Image {
    const { kernel, out } = this;
    const { entry, parameters, sites } = this.signature;
    const entries = kernel.reductions.length > 0 ? [entry, `${entry}_finish`] : [entry];
    out.line(...PRELUDE);
    this.entryPoint(entry, () => this.main());
    if (entries[1]) this.entryPoint(entries[1], () => this.finish());
    out.line(`return { ${entries.join(', ')} };`);
    const localSize = fastestFirst(kernel.shape.localRange ?? []);
    return {
      source: out.toString(),
      entry,
      parameters,
      sites,
      geometry: (range) => ({ globalSize: fastestFirst(range), localSize, partialCount: 1 }),
      finish: entries[1]
        ? { entry: entries[1], globalSize: [1, 1, 1], localSize: [1, 1, 1] }
        : undefined,
    };
  }

  private readonly name = (thing: Variable | ArrayVariable): string => this.signature.nameOf(thing);

  private entryPoint(name: string, writeBody: () => void): void {
    const { kernel, out, signature } = this;
    out.braces(`function* ${name}(args)`, () => {
      signature.parameters.forEach((parameter, k) =>
        out.line(
          `const ${signature.nameOfParameter(parameter)} = ${unpack(parameter, `args[${k}]`)};`,
        ),
      );
      out.line('let failed = false;');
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
          out.line(`let ${this.list([accumulator, other])};`);
        out.braces('', () => this.declaredBody(reset));
      }
      writeBody();
    });
  }

  private main(): void {
    const { kernel, out } = this;
    const { global, local, group } = kernel.ids;
    const ids = this.list([...global, ...local, ...group]);
    this.declareArrays('local');
    out.braces(`function${this.synchronises ? '*' : ''} item(${ids})`, () => {
      this.declareArrays('private');
      this.declaredBody(kernel.body);
    });
    const localRange = kernel.shape.localRange ?? [];
    const batch = Math.ceil((contains(kernel.body, 'loop') ? 16 : 4096) / product(localRange));
    out.line('let turn = 0;');
    const counts = kernel.range.map((size, d) => `${this.name(size)} / ${localRange[d] ?? 1}`);
    this.loops(localRange.length > 0 ? group : global, counts, () => {
      if (this.synchronises) out.line('const items = [];');
      this.loops(local, localRange.map(String), () => {
        local.forEach((id, d) =>
          out.line(
            `const ${this.name(global[d])} = ${this.name(group[d])} * ${localRange[d]} + ${this.name(id)};`,
          ),
        );
        out.line(this.synchronises ? `items.push(item(${ids}));` : `item(${ids});`);
      });
      if (this.synchronises) this.runGroupInStep();
      out.line('if (failed) return;', `if (++turn === ${batch}) { turn = 0; yield; }`);
    });
    for (const { accumulator, partials } of kernel.reductions.flatMap(({ state }) => state)) {
      out.line(`${this.name(partials)}[0] = ${this.name(accumulator)};`);
    }
  }

  /** An item yields the site of the barrier at which it waits, and all must yield the same. */
  private runGroupInStep(): void {
    const { ids, shape } = this.kernel;
    const origin = ids.group.map((id, d) => `${this.name(id)} * ${shape.localRange![d]}`);
    this.out.braces('while (!failed)', () =>
      this.out.line(
        'const stops = items.map((running) => running.next().value);',
        'const barrier = stops.find(Boolean);',
        'if (!barrier) break;',
        `if (stops.some((stop) => stop !== barrier)) report(barrier, [], [${origin.join(', ')}], []);`,
      ),
    );
  }

  private finish(): void {
    const { kernel, out } = this;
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

  private loops(ids: readonly Variable[], counts: readonly string[], writeBody: () => void): void {
    if (ids.length === 0) return writeBody();
    const id = this.name(ids[0]);
    this.out.braces(`for (let ${id} = 0; ${id} < ${counts[0]}; ${id}++)`, () =>
      this.loops(ids.slice(1), counts.slice(1), writeBody),
    );
  }

  private declareArrays(space: 'local' | 'private'): void {
    for (const array of this.kernel.arrays) {
      if (array.space !== space) continue;
      this.out.line(
        `const ${this.name(array)} = new ${array.element.Array.name}(${array.length});`,
      );
    }
  }

  private list(variables: readonly Variable[]): string {
    return variables.map(this.name).join(', ');
  }

  private declaredBody(body: readonly Statement[]): void {
    const variables = [...countAssignments(body).keys()].filter(({ storage }) => !storage);
    if (variables.length > 0) this.out.line(`let ${this.list(variables)};`);
    this.body(body);
  }

  private body(body: readonly Statement[]): void {
    for (const statement of body) this.statement(statement);
  }

  private statement(statement: Statement): void {
    const { out, name, signature } = this;
    const text = (expression: Expression): string => bare(jsExpression(expression, name));
    switch (statement.kind) {
      case 'assign':
        return out.line(`${name(statement.target)} = ${text(statement.value)};`);
      case 'load':
        return out.line(
          `${name(statement.target)} = ${name(statement.array)}[${text(statement.index)}];`,
        );
      case 'store':
        return out.line(
          `${name(statement.array)}[${text(statement.index)}] = ${text(statement.value)};`,
        );
      case 'if':
        out.braces(`if (${text(statement.condition)})`, () => this.body(statement.then));
        if (statement.otherwise.length > 0)
          out.braces('else', () => this.body(statement.otherwise));
        return;
      case 'block':
        return out.braces(`block${statement.label.id}:`, () => this.body(statement.body));
      case 'loop':
        return out.braces('for (;;)', () => this.body(statement.body));
      case 'break':
        return out.line(`break block${statement.label.id};`);
      case 'barrier': {
        const { span } = statement;
        return out.line(
          `yield ${signature.siteNumber({ reason: 'divergentBarrier', subject: '', span })};`,
        );
      }
      case 'fault': {
        const { global, local } = this.kernel.ids;
        const lists = [statement.details.map(text).join(', '), this.list(global), this.list(local)];
        const site = signature.siteNumber(statement.site);
        return out.line(`return report(${site}, ${lists.map((list) => `[${list}]`).join(', ')});`);
      }
    }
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
      return type === 'f32'
        ? `Math.fround(${argument})`
        : type === 'bool'
          ? `${argument} !== 0`
          : argument;
    }
    default:
      return argument;
  }
}
