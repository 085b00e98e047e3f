/** What a launch needs to know of WGSL source. Dawn has accepted the source, but tells none of this. */
import { UrError, UrResult, type ParameterInfo, type Size3, type ValueType } from '@tsycl/ur';
import { freeNames } from './free-names';

export const ACCESSES = ['read', 'write', 'atomic'] as const;
export type Access = (typeof ACCESSES)[number];

/** The compiler's output, which lacks the declarations that depend on a launch. */
export interface GeneratedKernel {
  readonly source: string;
  readonly entry: string;
  readonly parameters: readonly (Access | ValueType)[];
}

/** A variable that the user's WGSL binds. It takes one array, or a value for each of `values`. */
export interface Resource {
  readonly group: number;
  readonly binding: number;
  readonly type: GPUBufferBindingType;
  readonly array?: ParameterInfo;
  readonly values?: readonly ParameterInfo[];
}

export interface ForeignKernel {
  readonly source: string;
  readonly entry: string;
  readonly resources: readonly Resource[];
  readonly workGroupSize: Size3;
}

export type KernelDefinition = GeneratedKernel | ForeignKernel;

interface Declaration {
  readonly keyword: string;
  readonly text: string;
}

const HEAD = /\b(fn|struct|alias|const|override|var)\b\s*(?:<[^>]*>)?\s*(\p{XID_Continue}+)/u;
const SCALAR = /^[iuf]32$/;

export function generatedKernel(source: string, entry: string): GeneratedKernel {
  const header = /^\/\/ tsycl:(.*)/.exec(source)![1];
  return { source, entry, parameters: header.split(' ').slice(1) as GeneratedKernel['parameters'] };
}

export function generatedEntries(source: string): string[] {
  return [...source.matchAll(/^@compute.*\nfn (\w+)/gm)].map(([, name]) => name);
}

/** A user's module. */
export class ForeignModule {
  private readonly declarations = new Map<string, Declaration>();

  constructor(private readonly source: string) {
    for (const text of topLevelPieces(source)) {
      const [, keyword, name] = HEAD.exec(text) ?? [];
      if (name) this.declarations.set(name, { keyword, text });
    }
  }

  get entries(): string[] {
    return [...this.declarations].flatMap(([name, { text }]) =>
      /@\s*compute\b/.test(text) ? name : [],
    );
  }

  kernel(entry: string): ForeignKernel {
    const sizes = this.attribute(entry, 'workgroup_size');
    const resources = this.reachedFrom(entry)
      .filter((name) => /@\s*binding\b/.test(this.declarations.get(name)!.text))
      .map((name) => this.resource(name))
      .sort((a, b) => a.group - b.group || a.binding - b.binding);
    const workGroupSize: Size3 = [sizes[0], sizes[1] ?? 1, sizes[2] ?? 1];
    return { source: this.source, entry, resources, workGroupSize };
  }

  private reachedFrom(entry: string): string[] {
    const reached = new Set([entry]);
    for (const name of reached) {
      const { keyword, text } = this.declarations.get(name)!;
      if (keyword !== 'fn') continue;
      for (const word of freeNames(text)) if (this.declarations.has(word)) reached.add(word);
    }
    return [...reached];
  }

  private resource(name: string): Resource {
    const [, space, declared] =
      /\bvar\s*<([^>]*)>[^:]*:([^;]*)/.exec(this.declarations.get(name)!.text) ??
      unsupported(`${name} is a texture or a sampler, and a kernel takes only buffers`);
    const [[group], [binding]] = ['group', 'binding'].map((each) => this.attribute(name, each));
    const written = space.includes('read_write');
    const type = space.includes('uniform') ? 'uniform' : written ? 'storage' : 'read-only-storage';
    const contents = declared.replace(/\s/g, '');
    const values = type === 'uniform' ? this.scalarsOf(name, contents) : undefined;
    if (values) return { group, binding, type, values };
    const element = /^array<(?:atomic<)?([iuf]32)\b/.exec(contents)?.[1] as ValueType | undefined;
    return {
      group,
      binding,
      type,
      array: { name, kind: 'memory', type: element, readOnly: !written },
    };
  }

  /** Undefined unless the type is a scalar, or a struct of nothing else. */
  private scalarsOf(name: string, type: string): ParameterInfo[] | undefined {
    const struct = /\{(.*?),?\}/.exec(this.declarations.get(type)?.text.replace(/\s/g, '') ?? '');
    const fields = struct ? struct[1].split(',').map((field) => field.split(':')) : [[name, type]];
    if (!fields.every(([name, type]) => !name.includes('@') && SCALAR.test(type))) return undefined;
    return fields.map(([name, type]) => ({
      name,
      kind: 'value',
      type: type as ValueType,
      size: 4,
    }));
  }

  private attribute(owner: string, name: string): number[] {
    const [, list] = new RegExp(`@\\s*${name}\\s*\\(([^)]*)`).exec(
      this.declarations.get(owner)!.text,
    )!;
    const valueOf = (expression: string): number => {
      const text = expression.trim();
      if (/^(0x[\da-f]+|\d+)[iu]?$/i.test(text)) return Number(text.replace(/[iu]$/, ''));
      const initial = /=([^;]*)/.exec(this.declarations.get(text)?.text ?? '');
      return initial
        ? valueOf(initial[1])
        : unsupported(`@${name} of ${owner} must hold numbers, or constants that are set to one`);
    };
    return list.replace(/,\s*$/, '').split(',').map(valueOf);
  }
}

/** The module's declarations, without comments. Block comments nest. */
function topLevelPieces(source: string): string[] {
  const pieces = [''];
  let [comments, braces, inLine] = [0, 0, false];
  for (const token of source.split(/(\/\/|\/\*|\*\/|[{};\r\n])/)) {
    if (inLine) inLine = token !== '\n' && token !== '\r';
    else if (token === '/*') comments++;
    else if (comments > 0) comments -= Number(token === '*/');
    else inLine = token === '//';
    const isCode = !inLine && comments === 0 && token !== '*/';
    pieces[pieces.length - 1] += isCode ? token : ' ';
    if (!isCode) continue;
    braces += Number(token === '{') - Number(token === '}');
    if (braces === 0 && (token === '}' || token === ';')) pieces.push('');
  }
  return pieces;
}

function unsupported(problem: string): never {
  throw new UrError(UrResult.ERROR_UNSUPPORTED_FEATURE, `In the WGSL source, ${problem}.`);
}
