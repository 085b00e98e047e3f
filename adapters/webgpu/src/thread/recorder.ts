import { UrResult } from '@tsycl/ur';
import { nanoseconds, type Failure, type Outcome } from '../protocol';
import { failureOf, Usage, type Gpu } from './gpu';
import { Allocation, roundUp, type Region } from './memory';
import { napWhileWaiting } from './nap';
import { Readback } from './readback';

const UNIFORM_BYTES = 2 ** 18;
/** No device asks for more. */
export const BINDING_ALIGNMENT = 256;
const MAX_PROFILED = 256;
const TIMESTAMP_BYTES = 8;

/** The commands of one submission. Dawn runs all of them or none. */
interface Batch {
  readonly encoder: GPUCommandEncoder;
  readonly readback: Readback;
  readonly outcomes: Outcome[];
  readonly profiled: { readonly outcome: Outcome; readonly enqueuedAt: number }[];
  readonly temporaries: Allocation[];
  /** What explains a failure better than the error of the submission does. */
  readonly causes: Promise<Failure | undefined>[];
  pass?: GPUComputePassEncoder;
  /** The launch whose pipeline and bindings the pass still has. */
  boundBy?: object;
  /** Nothing is encoded yet. */
  blank: boolean;
  uniformsUsed: number;
  readonly onAccepted: (() => void)[];
}

/** Gathers commands into few submissions, and reports their outcomes. */
export class Recorder {
  /** Scalar arguments. Each submission rewrites it, which the queue orders after the one before. */
  readonly uniforms: GPUBuffer;
  readonly uniformData = new DataView(new ArrayBuffer(UNIFORM_BYTES));
  private readonly sparePages: GPUBuffer[] = [];
  private timestamps?: GPUQuerySet;
  private open?: Batch;
  private scratchSpace?: Allocation;

  constructor(
    readonly gpu: Gpu,
    private readonly report: (outcomes: Outcome[]) => void,
  ) {
    const usage = Usage.UNIFORM | Usage.COPY_DST;
    this.uniforms = gpu.device.createBuffer({ size: UNIFORM_BYTES, usage });
  }

  /** Records one command. With `enqueuedAt` it is timed. */
  record(outcome: Outcome, enqueuedAt: number | undefined, encode: () => void): void {
    if (this.open?.profiled.length === MAX_PROFILED) this.submit();
    const { batch } = this;
    batch.outcomes.push(outcome);
    if (enqueuedAt !== undefined) this.stamp(2 * batch.profiled.length);
    try {
      encode();
    } catch (error) {
      outcome.failure = failureOf(error);
    }
    if (enqueuedAt !== undefined) this.stamp(2 * batch.profiled.push({ outcome, enqueuedAt }) - 1);
  }

  /** Between commands: makes sure that the next has room for its uniforms. */
  makeRoom(bytes: number): void {
    if (this.open && this.open.uniformsUsed + bytes > UNIFORM_BYTES) this.submit();
  }

  /** The offset of so many bytes in `uniformData`. */
  takeUniforms(bytes: number): number {
    const { batch } = this;
    const offset = batch.uniformsUsed;
    batch.uniformsUsed += roundUp(bytes, BINDING_ALIGNMENT);
    return offset;
  }

  get pass(): GPUComputePassEncoder {
    const { batch } = this;
    batch.boundBy = undefined;
    return (batch.pass ??= this.encoder.beginComputePass());
  }

  /** Notes that dispatching once more would repeat the launch, until the pass is next asked for. */
  leavePass(launch: object): void {
    this.batch.boundBy = launch;
  }

  passLeftBy(launch: object): GPUComputePassEncoder | undefined {
    return this.open?.boundBy === launch ? this.open.pass : undefined;
  }

  /** For commands outside a pass. */
  get encoder(): GPUCommandEncoder {
    const { batch } = this;
    batch.pass?.end();
    batch.pass = undefined;
    batch.blank = false;
    return batch.encoder;
  }

  get isBlank(): boolean {
    return this.open?.blank ?? true;
  }

  whenAccepted(listener: () => void): void {
    this.batch.onAccepted.push(listener);
  }

  blame(cause: Promise<Failure | undefined>): void {
    this.batch.causes.push(cause);
  }

  /** Lasts until the submission is done. */
  temporary(size: number, extraUsage?: number): Allocation {
    const allocation = new Allocation(this.gpu, size, extraUsage);
    this.batch.temporaries.push(allocation);
    return allocation;
  }

  /** Lasts until the next command. It is the same from one to the next, so bind groups can be. */
  scratch(size: number): Allocation {
    const old = this.scratchSpace;
    if (old && old.size >= size) return old;
    this.scratchSpace = new Allocation(this.gpu, size);
    if (old) this.batch.temporaries.push(old);
    return this.scratchSpace;
  }

  read({ allocation, offset, size }: Region, take: (bytes: Uint8Array<ArrayBuffer>) => void): void {
    this.batch.readback.add(this.encoder, allocation.buffer, offset, size, take);
  }

  submit(): void {
    const batch = this.open;
    if (!batch) return;
    const { gpu, encoder } = this;
    const { queue } = gpu.device;
    if (batch.profiled.length > 0) this.readTimestamps(batch);
    if (batch.uniformsUsed > 0)
      queue.writeBuffer(this.uniforms, 0, this.uniformData.buffer, 0, batch.uniformsUsed);
    queue.submit([encoder.finish()]);
    this.open = undefined;
    const done = Promise.all([queue.onSubmittedWorkDone(), batch.readback.collect()]);
    const verdicts = [
      ...batch.causes,
      gpu.stopCatching(UrResult.ERROR_INVALID_OPERATION),
      done.then(() => undefined, failureOf),
    ];
    const reported = napWhileWaiting(Promise.all(verdicts)).then((failures) => {
      const failure = gpu.loss ?? failures.find(Boolean);
      for (const { buffer } of batch.temporaries) buffer.destroy();
      if (failure) {
        for (const outcome of batch.outcomes) {
          outcome.failure ??= failure;
          outcome.bytes = undefined;
        }
      } else {
        for (const listener of batch.onAccepted) listener();
      }
      this.report(batch.outcomes);
    });
    void gpu.activity.during(reported);
  }

  private get batch(): Batch {
    if (this.open) return this.open;
    const { device } = this.gpu;
    this.gpu.startCatching();
    return (this.open = {
      encoder: device.createCommandEncoder(),
      readback: new Readback(device, this.sparePages),
      outcomes: [],
      profiled: [],
      temporaries: [],
      causes: [],
      blank: true,
      uniformsUsed: 0,
      onAccepted: [],
    });
  }

  private stamp(position: number): void {
    const count = 2 * MAX_PROFILED;
    const querySet = (this.timestamps ??= this.gpu.device.createQuerySet({
      type: 'timestamp',
      count,
    }));
    const timestampWrites = { querySet, endOfPassWriteIndex: position };
    this.encoder.beginComputePass({ timestampWrites }).end();
  }

  /** The device's clock is its own, so the time of submission is counted back from the batch's start. */
  private readTimestamps({ profiled }: Batch): void {
    const submittedAt = nanoseconds();
    const count = 2 * profiled.length;
    const allocation = this.temporary(count * TIMESTAMP_BYTES, Usage.QUERY_RESOLVE);
    this.encoder.resolveQuerySet(this.timestamps!, 0, count, allocation.buffer, 0);
    this.read({ allocation, offset: 0, size: allocation.size }, (bytes) => {
      const times = new BigUint64Array(bytes.buffer);
      profiled.forEach(({ outcome, enqueuedAt }, k) => {
        const [first, start, end] = [0, 2 * k, 2 * k + 1].map((at) => Number(times[at]));
        outcome.profile = { submit: first - (submittedAt - enqueuedAt), start, end };
      });
    });
  }
}
