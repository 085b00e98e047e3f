/** Reads the common part of Itanium C++ symbols. What it cannot read is left unknown. */
import type { ParameterInfo, ValueType } from '@tsycl/ur';

const LONG: ValueType[] = process.platform === 'win32' ? ['i32', 'u32'] : ['i64', 'u64'];

const BUILT_IN_TYPES: Partial<Record<string, ValueType>> = {
  a: 'i8',
  h: 'u8',
  b: 'u8',
  s: 'i16',
  t: 'u16',
  i: 'i32',
  j: 'u32',
  l: LONG[0],
  m: LONG[1],
  x: 'i64',
  y: 'u64',
  f: 'f32',
  d: 'f64',
};

/** A template to append to source, whose instance for a function's type spells that type. */
export const SIGNATURE_PROBE = 'template <class> __global__ void tsycl_signature() {}';

interface CppType {
  readonly value?: ValueType;
  readonly constant?: boolean;
  readonly pointee?: CppType;
}

/** A function that is in a namespace, is a template or is `extern "C"` keeps its symbol as its name. */
export function demangle(symbol: string): { name: string; parameters?: ParameterInfo[] } {
  const [, length, rest] = /^_Z(\d+)(.+)$/.exec(symbol) ?? [];
  if (!rest || rest[Number(length)] === 'I') return { name: symbol };
  return {
    name: rest.slice(0, Number(length)),
    parameters: readParameters(rest.slice(Number(length)), []),
  };
}

export function parametersOfProbe(symbol: string): ParameterInfo[] | undefined {
  const parameters = /^_Z15tsycl_signatureIFY?v(.+)EEvv$/.exec(symbol)?.[1];
  // The template's own name is the first thing that a later part can refer back to.
  return parameters ? readParameters(parameters, [{}]) : undefined;
}

function readParameters(text: string, earlier: CppType[]): ParameterInfo[] {
  const token = /[rVK]+|P|S([0-9A-Z]*)_|(\d+)|[a-z]/y;
  const remember = (type?: CppType): CppType | undefined => type && earlier[earlier.push(type) - 1];

  function readType(): CppType | undefined {
    const [found, reference, nameLength] = token.exec(text) ?? [];
    if (!found) return undefined;
    if (reference !== undefined) return earlier[reference ? parseInt(reference, 36) + 1 : 0];
    if (nameLength) {
      token.lastIndex += Number(nameLength);
      return text[token.lastIndex] === 'I' ? undefined : remember({});
    }
    if (!/^[PrVK]/.test(found)) return { value: BUILT_IN_TYPES[found] };
    const inner = readType();
    return remember(
      inner && (found === 'P' ? { pointee: inner } : { ...inner, constant: found.includes('K') }),
    );
  }

  const parameters: ParameterInfo[] = [];
  for (let type; token.lastIndex < text.length && text !== 'v' && (type = readType());) {
    const { pointee, value } = type;
    parameters.push(
      pointee
        ? { kind: 'memory', type: pointee.value, readOnly: pointee.constant === true }
        : { kind: 'value', type: value },
    );
  }
  return parameters;
}
