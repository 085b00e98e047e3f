/** The record through which a device without the `nativeAssert` aspect reports a failed assert. */
export interface AssertRecord {
  /** 0: nothing failed. 1: the record is being filled. 2: it is complete. */
  readonly flag: number;
  readonly expression: string;
  readonly file: string;
  readonly function: string;
  readonly line: number;
  readonly globalId: readonly number[];
  readonly localId: readonly number[];
}

export const ASSERT_RECORD_BYTES = 704;

/** Where each text starts, and its room with the closing NUL. */
const TEXTS = { expression: [4, 257], file: [261, 257], function: [518, 129] } as const;
const LINE_AT = 648;
const IDS_AT = { globalId: 656, localId: 680 } as const;

export function readAssertRecord(bytes: Uint8Array): AssertRecord {
  const record = asBuffer(bytes);
  const text = ([at, room]: readonly [number, number]): string =>
    record.toString('utf8', at, at + room - 1).split('\0')[0];
  const ids = (at: number): number[] =>
    [0, 8, 16].map((offset) => Number(record.readBigUInt64LE(at + offset)));
  return {
    flag: record.readInt32LE(0),
    expression: text(TEXTS.expression),
    file: text(TEXTS.file),
    function: text(TEXTS.function),
    line: record.readInt32LE(LINE_AT),
    globalId: ids(IDS_AT.globalId),
    localId: ids(IDS_AT.localId),
  };
}

/** Fills `bytes` as a device would. The flag is 2 unless given, and a text that does not fit is cut. */
export function writeAssertRecord(bytes: Uint8Array, fields: Partial<AssertRecord>): void {
  const record = asBuffer(bytes).fill(0);
  record.writeInt32LE(fields.flag ?? 2, 0);
  for (const [name, [at, room]] of Object.entries(TEXTS)) {
    record.write(fields[name as keyof typeof TEXTS] ?? '', at, room - 1);
  }
  record.writeInt32LE(fields.line ?? 0, LINE_AT);
  for (const [name, at] of Object.entries(IDS_AT)) {
    const ids = fields[name as keyof typeof IDS_AT] ?? [];
    ids.slice(0, 3).forEach((id, d) => record.writeBigUInt64LE(BigInt(id), at + d * 8));
  }
}

function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  if (length < ASSERT_RECORD_BYTES) {
    throw new RangeError(`An assert record has ${ASSERT_RECORD_BYTES} bytes, not ${length}.`);
  }
  return Buffer.from(buffer, byteOffset, ASSERT_RECORD_BYTES);
}
