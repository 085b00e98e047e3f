import {
  nativeAddress,
  UrError,
  UrResult,
  type EventProfile,
  type NativeHandle,
  type PolledEvent,
} from '@tsycl/ur';
import type { OpenClContext } from './context';
import { QUEUE, type OpenClDevice } from './device';
import { wordsOf, type Driver, type DriverArgument } from './driver';
import { failure } from './errors';
import { Properties } from './properties';

const QUEUE_INFO = { context: 0x1090, device: 0x1091, properties: 0x1093 };
const PROFILE = { queued: 0x1280, start: 0x1282, end: 0x1283 };
const EXECUTION_STATUS = 0x11d3;
const COMPLETE = 0;

const status = new Int32Array(1);
const newEvent = new BigUint64Array(1);

/** A chain of commands, each of which follows the one before. */
interface Lane {
  last?: OpenClEvent;
}

/** Gets the three last arguments of a `clEnqueue…` function. */
export type Issue = (...events: DriverArgument[]) => void;

export class OpenClEvent implements PolledEvent {
  callback?: (error?: UrError) => void;
  /** Host memory that the driver uses until the command is complete, kept from the garbage collector. */
  hostBytes?: Uint8Array;
  /** Where the command is several of the driver's: the event of the first. */
  first?: OpenClEvent;

  constructor(
    readonly queue: OpenClQueue,
    readonly lane: Lane,
    readonly handle: bigint,
  ) {}

  isComplete(): boolean {
    this.queue.driver.clGetEventInfo(
      this.handle,
      EXECUTION_STATUS,
      status.byteLength,
      status,
      null,
    );
    if (status[0] >= COMPLETE) return status[0] === COMPLETE;
    throw new UrError(UrResult.ERROR_DEVICE_LOST, failure('The command', status[0]).message);
  }

  wait(): void {
    try {
      this.queue.driver.clWaitForEvents(1, wordsOf([this.handle]));
    } finally {
      // The event's own status says more than the wait's.
      this.isComplete();
    }
  }

  profile(): EventProfile {
    const { driver, device } = this.queue;
    const properties = new Properties(PROFILE, (...args) =>
      driver.clGetEventProfilingInfo(this.handle, ...args),
    );
    const time = (name: keyof typeof PROFILE): number => device.nanoseconds(properties.word(name));
    if (this.first) return { ...this.first.profile(), end: time('end') };
    const start = time('start');
    return { submit: Math.min(time('queued'), start), start, end: time('end') };
  }

  release(): void {
    if (this.lane.last === this) this.lane.last = undefined;
    this.first?.release();
    this.queue.driver.clReleaseEvent(this.handle);
  }
}

export class OpenClQueue {
  private readonly onlyLane: Lane = {};
  /** A borrowed queue is used in order, even if the driver would not keep it so. */
  private needsChaining = false;

  private constructor(
    readonly driver: Driver,
    readonly device: OpenClDevice,
    readonly handle: bigint,
    private readonly inOrder: boolean,
  ) {}

  static create(
    context: OpenClContext,
    device: OpenClDevice,
    inOrder: boolean,
    profiling: boolean,
  ): OpenClQueue {
    const outOfOrder = inOrder ? 0 : device.properties.number('queueProperties') & QUEUE.outOfOrder;
    const flags = outOfOrder | (profiling ? QUEUE.profiling : 0);
    const handle = context.driver.clCreateCommandQueue(context.handle, device.handle, flags);
    return new OpenClQueue(context.driver, device, handle, !outOfOrder);
  }

  static borrow(context: OpenClContext, device: OpenClDevice, native: NativeHandle): OpenClQueue {
    const { driver } = context;
    const handle = nativeAddress(native);
    const properties = new Properties(QUEUE_INFO, (...args) =>
      driver.clGetCommandQueueInfo(handle, ...args),
    );
    context.checkOwns('cl_command_queue', properties.word('context'));
    if (properties.word('device') !== device.handle) {
      throw new UrError(
        UrResult.ERROR_INVALID_DEVICE,
        'The cl_command_queue belongs to another device.',
      );
    }
    driver.clRetainCommandQueue(handle);
    const queue = new OpenClQueue(driver, device, handle, true);
    queue.needsChaining = (properties.number('properties') & QUEUE.outOfOrder) !== 0;
    return queue;
  }

  enqueue(waitList: readonly OpenClEvent[], issue: Issue): OpenClEvent {
    const lane = this.laneAfter(waitList);
    if (this.needsChaining && lane.last) waitList = [...waitList, lane.last];
    const handles = waitList.length > 0 ? wordsOf(waitList.map(({ handle }) => handle)) : null;
    issue(waitList.length, handles, newEvent);
    const event = new OpenClEvent(this, lane, newEvent[0]);
    // Until it is flushed a command may never start, and neither polling nor another queue flushes it.
    this.driver.clFlush(this.handle);
    return (lane.last = event);
  }

  /** Several of the driver's commands as one, each after the one before. */
  enqueueInTurn(waitList: readonly OpenClEvent[], issues: readonly Issue[]): OpenClEvent {
    const events: OpenClEvent[] = [];
    try {
      for (const issue of issues) {
        events.push(this.enqueue(events.length > 0 ? events.slice(-1) : waitList, issue));
      }
      const last = events.pop()!;
      last.first = events.shift();
      return last;
    } catch (error) {
      // The caller gets no event, and so may free the memory at once.
      events.at(-1)?.wait();
      throw error;
    } finally {
      for (const event of events) event.release();
    }
  }

  release(): void {
    this.driver.clReleaseCommandQueue(this.handle);
  }

  private laneAfter(waitList: readonly OpenClEvent[]): Lane {
    if (this.inOrder) return this.onlyLane;
    return waitList.find((event) => event.queue === this && event.lane.last === event)?.lane ?? {};
  }
}
