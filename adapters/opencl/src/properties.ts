import type { DriverArgument } from './driver';

/** One of the `clGet…Info` functions, with its leading arguments bound. */
type Query = (...args: DriverArgument[]) => void;

/** Reads the properties of one OpenCL object. `codes` gives each property's number. */
export class Properties<Name extends string> {
  constructor(
    private readonly codes: Record<Name, number>,
    private readonly query: Query,
  ) {}

  /** An unsigned integer or a set of flags, of 32 or 64 bits. */
  number(name: Name): number {
    return Number(this.word(name));
  }

  word(name: Name): bigint {
    const word = new BigUint64Array(1);
    this.query(this.codes[name], word.byteLength, word, null);
    return word[0];
  }

  /** A list of handles or sizes. */
  words(name: Name): bigint[] {
    return [...new BigUint64Array(this.bytes(name).buffer)];
  }

  text(name: Name): string {
    return Buffer.from(this.bytes(name).buffer).toString().replace(/\0.*/s, '').trim();
  }

  private bytes(name: Name): Uint8Array {
    const size = new BigUint64Array(1);
    this.query(this.codes[name], 0, null, size);
    const bytes = new Uint8Array(Number(size[0]));
    if (bytes.length > 0) this.query(this.codes[name], bytes.length, bytes, null);
    return bytes;
  }
}
