/** Takes a queue's packets in order, on the thread that created it. */
import { setImmediate } from 'node:timers';
import { pollBehind, type Command } from '@tsycl/runtime';
import { Fifo } from '@tsycl/ur';
import type { Changes } from './changes';
import { refusalOf, type Launched, type Launcher } from './launcher';
import { decodePacket, PacketType } from './packet';
import { Index, type Ring } from './ring';
import type { Signal } from './signal';
import type { HsaError } from './status';
import { driven, type Driven } from './waiting';

/** Each dispatch in flight holds events and a fault record of the device. */
const MAX_IN_FLIGHT = 256;

/** A counter, and what it was before the processor last looked at what it stands for. */
type Watch = readonly [changes: Changes, seen: number];

/** What the processor waits for: a command to settle, any of some signals to change, or its turn. */
type Stall = Command | Watch[] | 'turn';

interface InFlight extends Launched {
  readonly id: bigint;
  readonly completionSignal?: Signal;
  ended: boolean;
}

interface QueueFailure {
  readonly error: HsaError;
  readonly id: bigint;
}

export class PacketProcessor implements Driven {
  private readonly steps = this.run();
  private stall?: Stall;
  /** In order of id, from the oldest that has not ended. */
  private readonly inFlight = new Fifo<InFlight>();
  /** Their commands have settled, and their signals are still to be told. */
  private readonly settled = new Fifo<InFlight>();
  private next = 0n;
  private failure?: QueueFailure;
  /** The lowest id that failed, which the index of completed packets never passes. */
  private firstFailed = 2n ** 64n;
  private failureReported = false;
  private stopped = false;
  private advancing = false;

  /** `onFailure` is called at most once. */
  constructor(
    private readonly ring: Ring,
    private readonly doorbell: Signal,
    private readonly launcher: Launcher,
    private readonly onFailure: (error: HsaError, id: bigint) => void,
  ) {
    driven.add(this);
    doorbell.onChange = this.advance;
    this.advance();
  }

  drive(mustEnd: boolean): boolean {
    if (this.advancing) return false;
    this.advance();
    // Each advance wakes every producer, so it comes after all that has finished is found.
    for (let command; (command = this.oldestCommand()) && pollBehind(command, mustEnd);) {
      if (this.inFlight.length === 0) break;
      this.reap();
    }
    this.advance();
    return this.oldestCommand() !== undefined || this.stall === 'turn';
  }

  /** Launches nothing more. What is in flight still completes. */
  stop(reason: HsaError): void {
    if (this.stopped) return;
    this.stopped = true;
    this.setStall(undefined);
    this.launcher.release();
    this.ring.stop(reason);
    if (this.inFlight.length === 0) driven.delete(this);
  }

  private readonly advance = (): void => {
    if (this.advancing) return;
    const { next } = this;
    this.advancing = true;
    this.reap();
    try {
      if (!this.stopped && !this.failure) this.setStall(this.steps.next().value);
    } catch (error) {
      this.fail(refusalOf(error), this.next);
    }
    this.advancing = false;
    this.publishProgress(this.next !== next);
    if (this.stopped && this.inFlight.length === 0) driven.delete(this);
    if (!this.failure || this.failureReported) return;
    this.failureReported = true;
    this.stop(this.failure.error);
    this.onFailure(this.failure.error, this.failure.id);
  };

  /** It may be resumed early, so each stall is in a loop. */
  private *run(): Generator<Stall, never, void> {
    const { ring, doorbell } = this;
    for (let rings = doorbell.changes.count; ;) {
      while (doorbell.changes.count === rings) yield [[doorbell.changes, rings]];
      rings = doorbell.changes.count;
      for (let taken = 1; this.hasPacket(); taken++) {
        yield* this.process();
        if (taken % ring.size === 0) yield 'turn';
      }
    }
  }

  /** A producer may ring for a packet before it moves the write index past it. */
  private hasPacket(): boolean {
    const { ring, next } = this;
    const announced = next < ring.load(Index.Write) || next <= this.doorbell.peek();
    return announced && ring.isPublished(next);
  }

  private *process(): Generator<Stall, void, void> {
    const { ring, inFlight, next: id } = this;
    const packet = decodePacket(ring.viewOf(id));
    const room = packet.barrier ? 1 : Math.min(ring.size, MAX_IN_FLIGHT);
    while (inFlight.length >= room) yield inFlight.first!.command;
    const { completionSignal } = packet;
    if (packet.type === PacketType.KERNEL_DISPATCH) {
      const { command, explain } = yield* this.launcher.launch(packet, packet.acquire);
      const launched = { command, explain, id, completionSignal, ended: false };
      inFlight.push(launched);
      command.whenSettled(() => {
        this.settled.push(launched);
        // The scheduler is calling, and must finish before handlers of the user's run.
        this.advanceSoon();
      });
      ring.consume(id);
    } else {
      yield* barrier(packet.dependencies, packet.type === PacketType.BARRIER_OR);
      ring.consume(id);
      completionSignal?.subtract(1n);
    }
    this.next++;
  }

  private reap(): void {
    for (let packet; (packet = this.settled.shift());) this.end(packet);
    while (this.inFlight.first?.ended) this.inFlight.shift();
  }

  private end(packet: InFlight): void {
    const { command, completionSignal, id } = packet;
    packet.ended = true;
    if (command.failure) return this.fail(packet.explain(command.failure.deliver()), id);
    try {
      completionSignal?.subtract(1n);
    } catch (error) {
      this.fail(error as HsaError, id);
    }
  }

  private fail(error: HsaError, id: bigint): void {
    this.failure ??= { error, id };
    if (id < this.firstFailed) this.firstFailed = id;
  }

  private publishProgress(consumed: boolean): void {
    const oldest = this.inFlight.first?.id ?? this.next;
    const completed = oldest < this.firstFailed ? oldest : this.firstFailed;
    if (!consumed && completed === this.ring.load(Index.Completed)) return;
    this.ring.store(Index.Completed, completed);
    this.ring.progress.announce();
  }

  private setStall(stall: Stall | undefined): void {
    const before = this.stall;
    this.stall = stall;
    if (Array.isArray(before)) for (const [changes] of before) changes.forget(this.advance);
    if (Array.isArray(stall))
      for (const [changes, seen] of stall) changes.listen(seen, this.advance);
    else if (stall !== 'turn' && stall !== before) stall?.whenSettled(this.advanceSoon);
    if (stall === 'turn') this.advanceNextTurn();
  }

  private oldestCommand(): Command | undefined {
    const { stall, inFlight } = this;
    if (inFlight.first) return inFlight.first.command;
    return stall === 'turn' || Array.isArray(stall) ? undefined : stall;
  }

  // A blocking wait runs no callbacks, which would pile up if each step asked for its own.
  private readonly advanceSoon = coalesced(queueMicrotask, this.advance);
  private readonly advanceNextTurn = coalesced(setImmediate, this.advance);
}

/** The dependencies need not be 0 at the same time. */
function* barrier(dependencies: readonly Signal[], any: boolean): Generator<Stall, void, void> {
  for (let left = dependencies; ;) {
    const watches = left.map(({ changes }): Watch => [changes, changes.count]);
    const unmet = left.filter((signal) => signal.peek() !== 0n);
    if (any ? unmet.length < left.length : unmet.length === 0) return;
    left = unmet;
    yield watches;
  }
}

function coalesced(defer: (callback: () => void) => void, action: () => void): () => void {
  let pending = false;
  return () => {
    if (pending) return;
    pending = true;
    defer(() => {
      pending = false;
      action();
    });
  };
}
