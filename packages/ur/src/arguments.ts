import type { Handles } from './handles';

export type ValueType = 'i32' | 'u32' | 'i64' | 'u64' | 'f32' | 'f64';

export interface MemoryArgument<H extends Handles = Handles> {
  kind: 'memory';
  memory: H['memory'];
  /** In bytes from the start of `memory`. */
  offset: number;
}

export interface ValueArgument {
  kind: 'value';
  type: ValueType;
  value: number | bigint;
}

export type KernelArgument<H extends Handles = Handles> = MemoryArgument<H> | ValueArgument;

/** Lays kernel arguments out as a C struct of 64-bit pointers and naturally aligned values. */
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
      const size = argument.kind === 'value' && argument.type.endsWith('32') ? 4 : 8;
      const start = Math.ceil(end / size) * size;
      this.write(start, argument);
      end = start + size;
    }
    return end;
  }

  private write(at: number, argument: KernelArgument<H>): void {
    const { view } = this;
    if (argument.kind === 'memory') {
      return view.setBigUint64(at, this.addressOf(argument.memory) + BigInt(argument.offset), true);
    }
    switch (argument.type) {
      case 'i32':
      case 'u32':
        return view.setUint32(at, Number(argument.value), true);
      case 'i64':
      case 'u64':
        return view.setBigUint64(at, BigInt(argument.value), true);
      case 'f32':
        return view.setFloat32(at, Number(argument.value), true);
      case 'f64':
        return view.setFloat64(at, Number(argument.value), true);
    }
  }
}
