/** Repeats `pattern` over `target`, whose length it divides. */
export function fillBytes(target: Uint8Array, pattern: Uint8Array): void {
  Buffer.from(target.buffer, target.byteOffset, target.byteLength).fill(pattern);
}
