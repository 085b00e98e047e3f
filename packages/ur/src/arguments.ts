import type { Handles } from './handles';

/** The machine types of a scalar argument. */
export type ValueType = 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64' | 'f32' | 'f64';

/** The size of each type of value, in bytes. */
export const VALUE_SIZES: Readonly<Record<ValueType, number>> = {
  i8: 1,
  u8: 1,
  i16: 2,
  u16: 2,
  i32: 4,
  u32: 4,
  i64: 8,
  u64: 8,
  f32: 4,
  f64: 8,
};

/** Passes global memory to a kernel. */
export interface MemoryArgument<H extends Handles = Handles> {
  kind: 'memory';
  memory: H['memory'];
  /** In bytes from the start of `memory`. */
  offset: number;
  /** The bytes of the array, for a language whose kernels can ask. Without it, all from `offset` on. */
  size?: number;
}

/** Passes a scalar to a kernel by value. */
export interface ValueArgument {
  kind: 'value';
  type: ValueType;
  value: number | bigint;
}

/** Local memory for each work-group. Only foreign kernels take it. */
export interface LocalArgument {
  kind: 'local';
  /** How many bytes. */
  value: number;
}

/** One argument of a launch, in the order of the kernel's parameters. */
export type KernelArgument<H extends Handles = Handles> =
  MemoryArgument<H> | ValueArgument | LocalArgument;

/**
 * Lays kernel arguments out as a C struct of 64-bit pointers and naturally aligned values.
 * `local` arguments take no place in it.
 */
export class ArgumentBlock<H extends Handles> {
  bytes = new Uint8Array(0);
  private view = new DataView(this.bytes.buffer);

  constructor(private readonly addressOf: (memory: H['memory']) => bigint) {}

  /** Overwrites `bytes` and returns how many of them are used. */
  pack(args: readonly KernelArgument<H>[]): number {
    if (this.bytes.length < args.length * 8) {
      this.bytes = new Uint8Array(args.length * 16);
      this.view = new DataView(this.bytes.buffer);
    }
    let end = 0;
    for (const argument of args) {
      if (argument.kind === 'local') continue;
      const size = argument.kind === 'value' ? VALUE_SIZES[argument.type] : 8;
      const start = Math.ceil(end / size) * size;
      this.write(start, argument);
      end = start + size;
    }
    return end;
  }

  private write(at: number, argument: MemoryArgument<H> | ValueArgument): void {
    const { view } = this;
    if (argument.kind === 'memory') {
      const base = this.addressOf(argument.memory);
      // BigInt arithmetic allocates.
      return view.setBigUint64(at, argument.offset ? base + BigInt(argument.offset) : base, true);
    }
    writeValue(view, at, argument.type, argument.value);
  }
}

/** Little-endian, as on every device. */
export function writeValue(
  view: DataView,
  at: number,
  type: ValueType,
  value: number | bigint,
): void {
  switch (type) {
    case 'i8':
    case 'u8':
      return view.setUint8(at, Number(value));
    case 'i16':
    case 'u16':
      return view.setUint16(at, Number(value), true);
    case 'i32':
    case 'u32':
      return view.setUint32(at, Number(value), true);
    case 'i64':
    case 'u64':
      return view.setBigUint64(at, BigInt(value), true);
    case 'f32':
      return view.setFloat32(at, Number(value), true);
    case 'f64':
      return view.setFloat64(at, Number(value), true);
  }
}
