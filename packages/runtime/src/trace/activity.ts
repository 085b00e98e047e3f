import type { AnyFunction } from '@tsycl/compiler';
import type { QueueHandle } from '@tsycl/ur';
import type { Region } from '../memory/storage';

export type ActivityKind =
  | 'kernel'
  | 'build'
  | 'upload'
  | 'download'
  | 'copy'
  | 'fill'
  | 'hostTask'
  | 'hostAccess'
  | 'other';

/** What a command's work tells a trace of itself. */
export interface Activity {
  readonly kind: ActivityKind;
  /** A function stands for its name or its place in the source. */
  readonly name?: string | AnyFunction;
  readonly queue?: QueueHandle;
  /** Of a transfer. For an upload or a download, `array` is the end on the host. */
  readonly bytes?: number;
  readonly array?: Region;
  readonly otherEnd?: Region;
  /** Of a kernel. */
  readonly uses?: readonly TracedUse[];
}

export interface TracedUse {
  readonly name?: string;
  readonly region: Region;
  readonly reads: boolean;
  readonly writes: boolean;
}

/** The `args` of a command's slice in a trace file. */
export interface TracedArguments {
  readonly id: number;
  /** The ids of the commands that it came after. */
  readonly after: readonly number[];
  readonly device?: string;
  /** Set for work on a device that has no profile, whose times are the host's view of it. */
  readonly estimated?: true;
  readonly error?: string;
  readonly bytes?: number;
  readonly array?: { id: number; name?: string; start: number; end: number };
  /** The sizes of the arrays that a kernel reads and writes. */
  readonly bytesRead?: number;
  readonly bytesWritten?: number;
}

/** The first event of a trace file has this name. */
export const TRACE_MARK = 'tsycl trace';
