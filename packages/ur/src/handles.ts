/**
 * The types of an adapter's handles. They are opaque to the runtime, which only hands them back
 * to the adapter that made them. An adapter narrows this record to its own classes.
 */
export interface Handles {
  platform: object;
  device: object;
  context: object;
  queue: object;
  memory: object;
  program: object;
  kernel: object;
  event: object;
  commandBuffer: object;
}

/** What a handle stands for. */
export type HandleKind = keyof Handles;

export type PlatformHandle = Handles['platform'];
export type DeviceHandle = Handles['device'];
export type ContextHandle = Handles['context'];
export type QueueHandle = Handles['queue'];
export type MemoryHandle = Handles['memory'];
export type ProgramHandle = Handles['program'];
export type KernelHandle = Handles['kernel'];
export type EventHandle = Handles['event'];
export type CommandBufferHandle = Handles['commandBuffer'];

/** A driver's own object: its address or number, or the JavaScript object that it is. */
export type NativeHandle = bigint | object;
