/** What the validation layer demands of each call, besides live handles of the right kinds. */
import type { Params } from '../adapter';
import type { HandleKind } from '../handles';
import type { DeviceInfo } from '../info';
import type { KernelLaunch } from '../optional-entry-points';
import { UrResult } from '../result';
import type { AnyEntryPoint } from './intercept';
import type { Entry } from './ledger';

export interface Checker {
  ensure(condition: unknown, result: UrResult, problem: string): void;
  entry(handle: unknown, kind: HandleKind): Entry;
  /** Unknown until the caller has asked for it. */
  infoOf(device: Entry | undefined): DeviceInfo | undefined;
}

export const RULES: { [Name in AnyEntryPoint]?: (params: Params<Name>, check: Checker) => void } = {
  contextCreate({ devices }, check) {
    check.ensure(devices.length > 0, UrResult.ERROR_INVALID_VALUE, 'there is no device');
  },

  memBufferCreate({ device, size, host }, check) {
    checkSize(size, check);
    if (!host) return;
    check.ensure(
      check.infoOf(check.entry(device, 'device'))?.hostUnifiedMemory !== false,
      UrResult.ERROR_INVALID_VALUE,
      'host memory is given to a device without hostUnifiedMemory',
    );
    check.ensure(
      host.length === size,
      UrResult.ERROR_INVALID_BUFFER_SIZE,
      `the size is ${size}, and the host memory has ${host.length} bytes`,
    );
  },
  usmHostAlloc: ({ size }, check) => checkSize(size, check),
  usmSharedAlloc: ({ size }, check) => checkSize(size, check),

  enqueueKernelLaunch: (params, check) =>
    checkLaunch(params, check.entry(params.queue, 'queue'), check),
  commandBufferCreate({ device, launches }, check) {
    const user = { device: check.entry(device, 'device'), label: 'the command buffer' };
    for (const launch of launches) checkLaunch(launch, user, check);
  },
  commandBufferUpdate: ({ commandBuffer, launch }, check) =>
    checkLaunch(launch, check.entry(commandBuffer, 'commandBuffer'), check),

  enqueueMemBufferRead: (params, check) => checkTransfer(params, params.target.length, check),
  enqueueMemBufferWrite: (params, check) => checkTransfer(params, params.source.length, check),
  enqueueMemBufferMap: (params, check) => checkTransfer(params, params.size, check),

  enqueueMemBufferCopy({ queue, source, sourceOffset, target, targetOffset, size }, check) {
    checkTransfer({ queue, memory: source, offset: sourceOffset }, size, check);
    checkTransfer({ queue, memory: target, offset: targetOffset }, size, check);
    check.ensure(
      source !== target || Math.abs(sourceOffset - targetOffset) >= size,
      UrResult.ERROR_INVALID_VALUE,
      'the source and the target overlap',
    );
  },

  enqueueMemBufferFill(params, check) {
    const { offset, size, pattern } = params;
    const { length } = pattern;
    checkTransfer(params, size, check);
    check.ensure(
      [1, 2, 4, 8].includes(length) && offset % length === 0 && size % length === 0,
      UrResult.ERROR_INVALID_SIZE,
      `a pattern of ${length} bytes does not fit ${size} bytes at ${offset}`,
    );
  },

  eventGetProfilingInfo({ event }, check) {
    const { profiling, label } = check.entry(event, 'event');
    check.ensure(profiling, UrResult.ERROR_INVALID_EVENT, `the queue of ${label} does not profile`);
  },
};

interface Place {
  queue: object;
  memory: object;
  offset: number;
}

/** The queue or the command buffer that a command is given to. */
type User = Pick<Entry, 'device' | 'label'>;

function checkLaunch(launch: KernelLaunch, user: User, check: Checker): void {
  const { kernel, globalSize, localSize, args } = launch;
  const { device, label } = user;
  const built = check.entry(kernel, 'kernel');
  check.ensure(
    built.device === device || built.madeBy !== 'kernelCreate',
    UrResult.ERROR_INVALID_KERNEL,
    `${built.label} was not built for the device of ${label}`,
  );
  check.ensure(
    [globalSize, localSize].every((sizes) => sizes.length === 3 && sizes.every(isPositive)),
    UrResult.ERROR_INVALID_WORK_DIMENSION,
    `the sizes [${globalSize}] and [${localSize}] are not three positive whole numbers each`,
  );
  check.ensure(
    globalSize.every((size, d) => size % localSize[d] === 0),
    UrResult.ERROR_INVALID_WORK_GROUP_SIZE,
    `the local size [${localSize}] does not divide the global size [${globalSize}]`,
  );
  const info = check.infoOf(device);
  check.ensure(
    !info ||
      (localSize[0] * localSize[1] * localSize[2] <= info.maxWorkGroupSize &&
        localSize.every((size, d) => size <= info.maxWorkItemSizes[d])),
    UrResult.ERROR_INVALID_WORK_GROUP_SIZE,
    `the local size [${localSize}] is past the device's limits`,
  );
  for (const [position, argument] of args.entries()) {
    if (argument.kind === 'memory') checkRange(argument, 0, user, check);
    else {
      check.ensure(
        typeof argument.value === 'number' || typeof argument.value === 'bigint',
        UrResult.ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
        `argument ${position} is not a number`,
      );
    }
  }
}

function isPositive(size: number): boolean {
  return Number.isInteger(size) && size > 0;
}

function checkSize(size: number, check: Checker): void {
  check.ensure(isPositive(size), UrResult.ERROR_INVALID_SIZE, `the size is ${size}`);
}

function checkTransfer(place: Place, size: number, check: Checker): void {
  checkSize(size, check);
  checkRange(place, size, check.entry(place.queue, 'queue'), check);
}

function checkRange(
  { memory, offset }: Omit<Place, 'queue'>,
  size: number,
  user: User,
  check: Checker,
): void {
  const { label, device, madeBy, size: capacity } = check.entry(memory, 'memory');
  check.ensure(
    Number.isInteger(offset) && offset >= 0 && offset + size <= capacity!,
    UrResult.ERROR_INVALID_SIZE,
    `${size} bytes at ${offset} do not lie within the ${capacity} of ${label}`,
  );
  check.ensure(
    device === user.device || madeBy !== 'memBufferCreate',
    UrResult.ERROR_INVALID_MEM_OBJECT,
    `${label} is not on the device of ${user.label}`,
  );
}
