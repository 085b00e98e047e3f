/** What happens when a dispatch reaches for memory that it may not use. */
import { abort, writeToStderr, type KernelFault } from '@tsycl/runtime';
import { show } from '@tsycl/sycl/internal';
import type { Agent } from './agent';
import { checkArgument } from './arguments';
import type { KernelObject } from './kernel-objects';
import { hex, HsaError, Status } from './status';

/** A dispatch used memory that it may not. What is unknown is undefined. */
export class MemoryFault extends HsaError {
  override name = 'MemoryFault';
  /** The global id: x, and then y and z if the kernel has them. */
  readonly workItem?: readonly number[];
  readonly file?: string;
  readonly line?: number;

  private constructor(
    readonly agent: Agent,
    readonly kernel: string,
    readonly address: bigint | undefined,
    readonly reason: string,
    cause?: KernelFault,
  ) {
    const where = address === undefined ? 'an unknown address' : `address ${hex(address)}`;
    super(
      Status.MEMORY_FAULT,
      `Memory access fault by GPU node-${agent.info.node} (Agent handle: ${hex(agent.handle)}) on ${where}. Reason: ${reason}.`,
      cause && { cause },
    );
    this.workItem = cause?.globalId.toReversed();
    this.file = cause?.file;
    this.line = cause?.line;
  }

  /** @internal */
  static of(
    { agent, symbol }: KernelObject,
    address: bigint | undefined,
    reason: string,
    cause?: KernelFault,
  ): MemoryFault {
    return new MemoryFault(agent, symbol.name, address, reason, cause);
  }
}

/** Returns true to accept the fault, so that the process goes on. */
export type MemoryFaultHandler = (fault: MemoryFault) => boolean | void;

const registrations = new Set<{ readonly handler: MemoryFaultHandler }>();

/** Registers a handler for the faults of this thread's queues, until the result is disposed. */
export function onMemoryFault(handler: MemoryFaultHandler): Disposable {
  checkArgument(
    typeof handler === 'function',
    () => `onMemoryFault() takes a function, not ${show(handler)}.`,
  );
  const registration = { handler };
  registrations.add(registration);
  return { [Symbol.dispose]: () => void registrations.delete(registration) };
}

/**
 * Prints the report, and aborts unless a handler accepts the fault.
 * @internal
 */
export function raiseMemoryFault(fault: MemoryFault, packet: string): void {
  writeToStderr(reportOf(fault, packet));
  const answers = [...registrations].map(({ handler }) => handler(fault));
  if (!answers.includes(true)) abort(`${fault.message}\n`);
}

function reportOf(fault: MemoryFault, packet: string): string {
  const { agent, kernel, address, reason, workItem, file, line, cause } = fault;
  const rows = {
    agent: `${agent.name} (node-${agent.info.node}, ${agent.device!.backend})`,
    kernel,
    address: address === undefined ? 'unknown' : hex(address),
    reason,
    'work-item': workItem?.length ? `(${workItem.join(', ')})` : undefined,
    source:
      file && [`${file}:${line}`, ...(cause as Error).message.split('\n').slice(1)].join('\n'),
  };
  const lines = Object.entries(rows).flatMap(([label, text]) =>
    text ? [`  ${`${label}:`.padEnd(11)}${text}\n`] : [],
  );
  return `${packet} (stopped, reason: MEMORY_VIOLATION)\n${lines.join('')}`;
}
