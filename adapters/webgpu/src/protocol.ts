/** What passes between the adapter and the thread that runs Dawn. */
import type { MessagePort } from 'node:worker_threads';
import type { DeviceInfo, EventProfile, Size3, UrResult, ValueArgument } from '@tsycl/ur';
import type { KernelDefinition } from './reflection';

export interface ThreadData {
  readonly addonPath: string;
  /** The counter of an `Activity`. */
  readonly activity: Int32Array;
}

/** The first message of a connection. `replies` counts what has been sent back on `port`. */
export interface Greeting {
  readonly port: MessagePort;
  readonly replies: Int32Array;
}

export interface DeviceFacts {
  readonly info: DeviceInfo & { readonly maxMemAllocSize: number };
  readonly maxGroupsPerAxis: number;
}

export interface Place {
  readonly memory: number;
  readonly offset: number;
}

export interface Span extends Place {
  readonly size: number;
}

export type Argument = Span | ValueArgument['value'];

export interface Launch {
  readonly kernel: number;
  readonly groups: Size3;
  readonly localSize: Size3;
  readonly args: readonly Argument[];
}

/** Work for the device, which does it in order. */
export type Work =
  | { op: 'launch'; launch: Launch }
  | { op: 'read'; source: Span }
  | { op: 'write'; target: Place; bytes: Uint8Array<ArrayBuffer> }
  | { op: 'copy'; source: Span; target: Place }
  | { op: 'fill'; target: Span; pattern: Uint8Array };

export type Request =
  | Work
  | { op: 'describe' }
  | { op: 'allocate'; memory: number; size: number }
  | { op: 'free'; memory: number }
  | { op: 'check'; source: string }
  | { op: 'define'; kernel: number; definition: KernelDefinition }
  | { op: 'forget'; kernel: number };

/** One with a `serial` gets an outcome. `enqueuedAt` asks for a profile, and is `nanoseconds()`. */
export type Command = Request & { serial?: number; enqueuedAt?: number };

export interface Failure {
  readonly result: UrResult;
  readonly message: string;
}

export interface Outcome {
  readonly serial: number;
  failure?: Failure;
  bytes?: Uint8Array<ArrayBuffer>;
  profile?: EventProfile;
  facts?: DeviceFacts;
}

/** A clock that threads share. */
export function nanoseconds(): number {
  return Number(process.hrtime.bigint());
}
