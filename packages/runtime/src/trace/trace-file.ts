import { appendFileSync, openSync } from 'node:fs';
import { format, parse, resolve } from 'node:path';
import { isMainThread, threadId } from 'node:worker_threads';
import { SyclError } from '../errors';
import { TRACE_MARK } from './activity';

/**
 * A JSON list of trace events, one a line. Nothing is held back, and viewers take a list that is
 * not closed, so a program that is killed still leaves its trace.
 */
export class TraceFile {
  private readonly pattern: string;
  private readonly path: string;
  private descriptor?: number;
  private ended = false;

  /** `%p` in `pattern` stands for the process id. */
  constructor(pattern: string) {
    this.pattern = resolve(pattern);
    const own = isMainThread ? this.pattern : withSuffix(this.pattern, `thread-${threadId}`);
    this.path = own.replaceAll('%p', String(process.pid));
  }

  open(): void {
    if (this.descriptor !== undefined) return;
    try {
      this.descriptor = openSync(this.path, 'w');
    } catch (cause) {
      const { message } = cause as Error;
      throw new SyclError('invalid', `TSYCL_TRACE cannot be written: ${message}`, { cause });
    }
    // Child processes inherit the variable, and must not write over this file.
    if (!this.pattern.includes('%p')) process.env.TSYCL_TRACE = withSuffix(this.pattern, '%p');
    this.append(`[${JSON.stringify({ ph: 'M', name: TRACE_MARK, pid: 0, tid: 0, args: {} })}`);
    process.on('exit', () => {
      this.append('\n]\n');
      this.ended = true;
    });
  }

  write(events: readonly object[]): void {
    this.append(events.map((event) => `,\n${JSON.stringify(event)}`).join(''));
  }

  private append(text: string): void {
    if (this.ended) return;
    try {
      this.open();
      appendFileSync(this.descriptor!, text);
    } catch (error) {
      // The program's own work matters more than its trace.
      this.ended = true;
      process.emitWarning(`The trace ${this.path} stops here: ${(error as Error).message}`);
    }
  }
}

function withSuffix(path: string, suffix: string): string {
  const { dir, name, ext } = parse(path);
  return format({ dir, name: `${name}.${suffix}`, ext });
}
