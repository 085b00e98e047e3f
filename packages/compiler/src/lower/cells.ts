/**
 * Objects have no identity at run time: each is a set of variables. A name that is bound once
 * shares those variables, which keeps JavaScript's aliasing. A name that may hold different
 * objects copies them instead, and `refuseLostAliasing` rejects the kernel if that could show.
 */
import { read } from '../ir/build';
import { Refusal } from '../refusal';
import type { Mark } from './builder';
import type { Lowering } from './context';
import { copyOfHostObject } from './host-values';
import { describe, scalar, type RecordValue, type Value } from './values';

const KEEP_TO_ONE_TYPE = 'Keep to one type, converting with Number() or a comparison.';

/** A place that may be assigned on several paths: a variable, or the result of a choice. */
export class Cell {
  readonly kind = 'cell';
  storage?: Value;
  private heldOther = false;
  private readonly loopDepth: number;

  constructor(
    private readonly lowering: Lowering,
    readonly name: string,
  ) {
    lowering.builder.setAssigned(this, false);
    this.loopDepth = lowering.builder.loopDepth;
  }

  /** Undefined if some path reaches here without assigning it. */
  get value(): Value | undefined {
    return this.lowering.builder.mayBeUnassigned(this) ? undefined : this.storage;
  }

  assign(value: Value): void {
    const { lowering } = this;
    if (value.kind === 'absent') {
      this.heldOther ||= value.is !== 'undefined';
      return lowering.builder.setAssigned(this, false);
    }
    if (lowering.builder.loopDepth > this.loopDepth && !this.storage && holdsClosure(value)) {
      // It would see later iterations' variables, where JavaScript gives each iteration its own.
      lowering.refuse(
        `${this.name} would carry a function out of a loop.`,
        'Call the function inside the loop.',
      );
    }
    if (value.kind === 'record') value = snapshot(lowering, value);
    this.storage ??= allocate(lowering, value, this.name);
    copyInto(lowering, this.storage, value, this.name);
    lowering.builder.setAssigned(this, true);
  }

  /** The value of a cell that will not be assigned again. */
  close(): Value {
    const { value } = this;
    this.lowering.builder.setAssigned(this, true);
    if (!value) {
      const description = `${this.name.replace(/^The /, 'the ')}, which may be undefined`;
      return {
        kind: 'absent',
        description,
        is: this.storage || this.heldOther ? 'unknown' : 'undefined',
      };
    }
    forEachRecord(value, (record) => Object.assign(record, { fresh: true, overwritable: false }));
    return value;
  }
}

/** The result of a choice or a call. It is often not used, so it may mix types until it is. */
export class ResultCell extends Cell {
  private mixture?: string;

  override assign(value: Value): void {
    const kinds = [this.storage ?? value, value].map(describe);
    const mixes =
      value.kind !== 'absent' && [this.storage, value].some((each) => each?.kind === 'scalar');
    if (!mixes || kinds[0] === kinds[1]) return super.assign(value);
    this.mixture = `${kinds[0]} in one place and ${kinds[1]} in another`;
  }

  override close(): Value {
    const value = super.close();
    if (!this.mixture) return value;
    return { kind: 'absent', description: this.mixture, is: 'unknown', remedy: KEEP_TO_ONE_TYPE };
  }
}

export function newRecord(
  lowering: Lowering,
  isList: boolean,
  entries: Iterable<readonly [string, Value]>,
): RecordValue {
  const record = emptyRecord(lowering, isList);
  for (const [key, value] of entries) {
    if (value.kind === 'scalar') {
      const field = lowering.builder.mutableVariable(key, value.expression.type);
      lowering.builder.assign(field, value.expression);
      record.fields.set(key, scalar(read(field)));
    } else {
      record.fields.set(
        key,
        value.kind === 'record' && value.fresh ? value : keep(lowering, value),
      );
    }
  }
  return record;
}

export function newList(lowering: Lowering, values: readonly Value[]): RecordValue {
  return newRecord(
    lowering,
    true,
    values.map((value, index) => [String(index), value]),
  );
}

/** The value in a form that later assignments do not change, for a name to refer to. */
export function keep(lowering: Lowering, value: Value, name?: string, mark?: Mark): Value {
  if (value.kind === 'scalar') return scalar(lowering.builder.hold(value.expression, name, mark));
  if (value.kind !== 'record') return value;
  const kept = value.overwritable ? snapshot(lowering, value, mark) : value;
  forEachRecord(kept, (record) => (record.fresh = false));
  return kept;
}

export function refuseLostAliasing(lowering: Lowering): void {
  const record = lowering.records.find(({ copied, changedAt }) => copied && changedAt);
  if (!record) return;
  throw new Refusal(
    record.changedAt,
    'This changes an object that a reassigned variable, a choice or the host also refers to.',
    'Build a new object in place of changing this one, or keep the numbers in one typed array.',
  );
}

function emptyRecord(lowering: Lowering, isList: boolean): RecordValue {
  const record: RecordValue = {
    kind: 'record',
    isList,
    fields: new Map(),
    fresh: true,
    overwritable: false,
    copied: false,
  };
  lowering.records.push(record);
  return record;
}

/** A fresh record with the values that `source` has here, or had at `mark`. */
function snapshot(lowering: Lowering, source: RecordValue, mark?: Mark): RecordValue {
  const copy = emptyRecord(lowering, source.isList);
  copy.copied = source.copied ||= !source.fresh;
  lowering.spend(source.fields.size);
  for (const [key, field] of source.fields) {
    const value =
      field.kind === 'record' ? snapshot(lowering, field, mark) : keep(lowering, field, key, mark);
    copy.fields.set(key, value);
  }
  return copy;
}

function allocate(lowering: Lowering, like: Value, name: string): Value {
  if (like.kind === 'scalar') {
    return scalar(read(lowering.builder.mutableVariable(name, like.expression.type)));
  }
  if (like.kind === 'hostObject') return allocate(lowering, copyOfHostObject(lowering, like), name);
  if (like.kind !== 'record') return like;
  const record = emptyRecord(lowering, like.isList);
  Object.assign(record, { fresh: false, overwritable: true });
  for (const [key, field] of like.fields) {
    record.fields.set(key, allocate(lowering, field, `${name}_${key}`));
  }
  return record;
}

/** Assigns to the variables of `storage`, which must have the same form as `value`. */
export function copyInto(lowering: Lowering, storage: Value, value: Value, name: string): void {
  if (value.kind === 'hostObject') value = copyOfHostObject(lowering, value);
  if (storage.kind === 'scalar' && value.kind === 'scalar') {
    const { expression } = storage;
    if (expression.kind === 'read' && expression.type === value.expression.type) {
      return lowering.builder.assign(expression.variable, value.expression);
    }
  }
  if (storage.kind === 'record' && value.kind === 'record') {
    const keys = [...storage.fields.keys()];
    const { fields } = value;
    if (keys.length !== fields.size || !keys.every((key) => fields.has(key))) {
      lowering.refuse(
        `${name} would hold objects with different fields, or arrays of different lengths.`,
        'Give them all the same fields.',
      );
    }
    storage.copied ||= value.copied;
    storage.overwrites = (storage.overwrites ?? 0) + 1;
    for (const key of keys) copyInto(lowering, storage.fields.get(key)!, fields.get(key)!, name);
  } else if (storage !== value) {
    const [first, second] = [storage, value].map(describe);
    const remedies: Partial<Record<Value['kind'], string>> = {
      scalar: KEEP_TO_ONE_TYPE,
      text: 'Use numbers or a numeric enum.',
    };
    lowering.refuse(
      `${name} would be ${first} in one place and ${first === second ? 'a different one' : second} in another.`,
      remedies[storage.kind] ??
        'Choose between them on the host, or with an `if` around their use.',
    );
  }
}

export function holdsClosure(value: Value): boolean {
  if (value.kind === 'record') return [...value.fields.values()].some(holdsClosure);
  return value.kind === 'closure';
}

function forEachRecord(value: Value, visit: (record: RecordValue) => void): void {
  if (value.kind !== 'record') return;
  visit(value);
  for (const field of value.fields.values()) forEachRecord(field, visit);
}
