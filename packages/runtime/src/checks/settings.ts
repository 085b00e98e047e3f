import { randomInt } from 'node:crypto';
import { url as inspectorUrl } from 'node:inspector';

/** For a device with the aspect `kernelChecks`. A check is on unless the device is the last resort. */
export interface CheckSettings {
  races?: boolean;
  /** Reads of local or noInit memory that nothing has written. */
  uninitialized?: boolean;
  /** Integers that are rounded because they pass ±2^53. */
  largeIntegers?: boolean;
  /** A named kernel's free variables that have changed since its first use. */
  freeVariables?: boolean;
  /** Runs work-items in an order that `seed` decides. */
  shuffle?: boolean;
  /** By default a random one, which is printed. */
  seed?: number;
  /** A power of two, up to 128. */
  subGroupSize?: number;
  /** Maps kernels to their source for a debugger. By default, while the inspector is listening. */
  sourceMaps?: boolean;
}

export const SWITCHES = [
  'races',
  'uninitialized',
  'largeIntegers',
  'freeVariables',
  'shuffle',
] as const;

/** `true` and `false` stand for all the switches. */
export function expand(setting: boolean | CheckSettings = {}): CheckSettings {
  const entries =
    typeof setting === 'boolean'
      ? SWITCHES.map((name) => [name, setting])
      : Object.entries(setting).filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries);
}

/** Reads `off`, `on`, `races=off,seed=7` or `off,races=on`. The schema judges the result. */
export function parseChecks(text: string): CheckSettings {
  const words = new Map([
    ['on', true],
    ['off', false],
  ]);
  const terms = text.split(',').map((term) => {
    const [key, value = 'on'] = term.split(/=(.*)/s).map((part) => part.trim());
    if (words.has(term.trim())) return expand(words.get(key));
    return key ? { [key]: words.get(value) ?? (/^\d+$/.test(value) ? Number(value) : value) } : {};
  });
  return terms.reduce((all, term) => ({ ...all, ...term }));
}

let randomSeed: number | undefined;

/** The checks of one device. */
export class Checks {
  readonly on: Record<(typeof SWITCHES)[number], boolean>;

  constructor(
    readonly settings: CheckSettings,
    askedFor: boolean,
  ) {
    this.on = { ...expand(askedFor), ...settings } as Checks['on'];
  }

  get sourceMaps(): boolean {
    return this.settings.sourceMaps ?? inspectorUrl() !== undefined;
  }

  /** Undefined if work-items run in order. */
  seed(): number | undefined {
    if (!this.on.shuffle) return undefined;
    if (this.settings.seed !== undefined) return this.settings.seed;
    if (randomSeed === undefined) {
      randomSeed = randomInt(1_000_000);
      process.stderr.write(
        `tsycl: work-items are shuffled. TSYCL_CHECKS=seed=${randomSeed} repeats this order.\n`,
      );
    }
    return randomSeed;
  }
}
