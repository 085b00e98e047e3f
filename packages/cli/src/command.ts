/** What every command of the command line is, and what several of them take. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';

export interface Option {
  /** What its value is called in the help. Without one it is a switch. */
  readonly value?: string;
  readonly help: string;
}

export interface Invocation {
  readonly operands: readonly string[];
  readonly switches: ReadonlySet<string>;
  readonly values: Readonly<Record<string, string | undefined>>;
  /** The folder of the tsycl package. */
  readonly root: string;
}

export interface Outcome {
  /** For stdout, unless `--json` asks for `data`. */
  readonly text: string;
  readonly data: object;
  /** By default 0. */
  readonly status?: number;
}

export interface Command {
  readonly summary: string;
  /** As the help shows them. */
  readonly operands?: string;
  /** The least and the most operands that it takes. By default none. */
  readonly arity?: readonly [number, number];
  readonly options?: Readonly<Record<string, Option>>;
  run(invocation: Invocation): Outcome | Promise<Outcome>;
}

/** The command line itself is wrong, which the status 2 says. */
export class UsageError extends Error {}

export const DEVICE_OPTION: Option = {
  value: 'SELECTOR',
  help: 'Use these devices, as TSYCL_DEVICE_SELECTOR does',
};

/** For a child process. */
export function selecting(selector: string | undefined): NodeJS.ProcessEnv {
  return selector === undefined ? {} : { TSYCL_DEVICE_SELECTOR: selector };
}

/** The whole path of an operand that names a file. */
export function existingFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no file ${path}.`);
  if (stats.isDirectory()) throw new Error(`${path} is a folder. Name a file in it.`);
  return resolve(path);
}
