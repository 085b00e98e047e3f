import type { CommandQueue } from '../command-queue';
import { Launch } from '../commands/launch-work';
import { refuseIfRetired, withMemoryOf } from '../commands/plan';
import { NO_WORK } from '../commands/transfers';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import type { Command } from '../graph/command';
import { residenceOf } from '../memory/residence';
import type { Region, Storage } from '../memory/storage';
import { KernelSequence, joinsSequences } from './kernel-sequence';
import { mergeAccesses } from './merge-accesses';
import type { RecordedCommand } from './recorded-command';

type Part = KernelSequence | RecordedCommand;

/** Recorded commands, ready to be submitted as a whole. Neighbouring kernels become one command. */
export class Replay {
  private parts: readonly Part[] = [];
  private storages: readonly Storage[] = [];
  /** Those that kernels use. */
  private plainArrays: readonly Region[] = [];
  private last?: Command;

  constructor(
    private readonly device: Device,
    private readonly fusion: boolean,
  ) {}

  /** Replays that were submitted already keep their commands. */
  update(commands: readonly RecordedCommand[]): void {
    const groups: (RecordedCommand | RecordedCommand[])[] = [];
    for (const command of commands) {
      const last = groups.at(-1);
      if (!joinsSequences(command.plan)) groups.push(command);
      else if (Array.isArray(last)) last.push(command);
      else groups.push([command]);
    }
    this.parts = groups.map((group, k) => {
      if (!Array.isArray(group)) return group;
      const before = this.parts[k] instanceof KernelSequence ? this.parts[k] : undefined;
      return new KernelSequence(group, this.device, this.fusion, before);
    });
    const accesses = commands.flatMap(({ plan }) => plan.accesses);
    this.storages = [...new Set(accesses.map(({ storage }) => storage))];
    const ofKernels = commands.flatMap(({ plan }) =>
      plan.work instanceof Launch ? [plan.accesses] : [],
    );
    this.plainArrays = mergeAccesses(ofKernels).filter(({ storage }) => storage.borrowed);
  }

  /** The result is the last of the commands, which fails if any of them does. */
  submit(queue: CommandQueue, events: readonly Command[]): Command {
    this.storages.forEach(refuseIfGone);
    if (this.plainArrays.some((region) => residenceOf(region, this.device))) {
      throw new SyclError('invalid', 'An array was mapped to the device after it was recorded.');
    }
    if (this.parts.length === 0) return queue.submit({ work: NO_WORK, accesses: [] }, events);
    if (this.parts.length === 1) return this.submitParts(queue, events);
    const mayBeRefused = this.storages.some(({ hasDisposedPart }) => hasDisposedPart);
    const plans = this.parts.map((part) =>
      part instanceof KernelSequence || mayBeRefused ? part.planAgain(queue, []) : part.plan,
    );
    return withMemoryOf(plans, () => this.submitParts(queue, events));
  }

  private submitParts(queue: CommandQueue, events: readonly Command[]): Command {
    const commands = this.parts.map((part, k) => {
      const after = k === 0 && this.last ? [this.last, ...events] : events;
      const plan = part.planAgain(queue, queue.predecessors(after));
      this.last = queue.submit(k === 0 ? { ...plan, follows: this.last } : plan, events);
      events = [this.last];
      return { command: this.last, onHost: !plan.work.device };
    });
    const { command, onHost } = commands.at(-1)!;
    if (command.profiling) {
      // The host and the device have different clocks.
      const first = commands.find((each) => each.onHost === onHost)!.command;
      command.whenSettled(
        () => (command.profile = { ...first.profile!, end: command.profile!.end }),
      );
    }
    return command;
  }
}

function refuseIfGone(storage: Storage): void {
  refuseIfRetired(storage);
  if (!storage.borrowed || storage.host.byteLength === storage.size) return;
  throw new SyclError('invalid', 'An ArrayBuffer was resized or detached after it was recorded.');
}
