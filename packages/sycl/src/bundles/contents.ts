/** What a bundle holds. Each part moves through the states with its bundle. */
import {
  BuiltAhead,
  currentRuntime,
  Module,
  NativeProgram,
  standInFor,
  type SyclError,
  type Device as RuntimeDevice,
  type NativeKernel,
} from '@tsycl/runtime';
import type { Kernel } from '../kernel';
import type { Constants } from '../specialization-constant';

export type Devices = readonly RuntimeDevice[];

/** A named kernel. `built` is filled when it becomes executable. */
export interface NamedPart {
  readonly kernel: Kernel;
  readonly constants: Constants;
  readonly built?: ReadonlyMap<
    RuntimeDevice,
    { native: NativeKernel; ahead?: BuiltAhead } | undefined
  >;
}

export interface Contents {
  readonly named: readonly NamedPart[];
  /** Every kernel of the program belongs to it, closures included, with these constants. */
  readonly everything?: Constants;
  /** Foreign source, in the input state. */
  readonly sources: readonly string[];
  /** Foreign code, in the object state. */
  readonly objects: readonly NativeProgram[];
  /** Foreign or loaded code, in the executable state. */
  readonly modules: readonly Module[];
}

export const NOTHING: Contents = { named: [], sources: [], objects: [], modules: [] };

export function merge(all: readonly Contents[]): Contents {
  const gather = <T>(pick: (contents: Contents) => readonly T[]): T[] => [
    ...new Set(all.flatMap(pick)),
  ];
  const named = new Map(all.flatMap((each) => each.named).map((part) => [part.kernel, part]));
  return {
    named: [...named.values()],
    everything: all.findLast(({ everything }) => everything)?.everything,
    sources: gather(({ sources }) => sources),
    objects: gather(({ objects }) => objects),
    modules: gather(({ modules }) => modules),
  };
}

/** Gives every kernel these constants. */
export function withConstants(contents: Contents, constants: Constants): Contents {
  const named = contents.named.map(({ kernel }) => ({ kernel, constants }));
  return { ...contents, named, everything: contents.everything && constants };
}

export function compileContents(
  input: Contents,
  devices: Devices,
  options?: readonly string[],
): Contents {
  return { ...input, sources: [], objects: programsOf(input, devices, 'compile', options) };
}

export function linkContents(
  objects: Contents,
  devices: Devices,
  options?: readonly string[],
): Contents {
  const programs = devices
    .map((device) => objects.objects.filter((object) => object.device === device))
    .filter((group) => group.length > 0)
    .map((group) => NativeProgram.link(group, options));
  return executable(objects, devices, programs);
}

export function buildContents(
  input: Contents,
  devices: Devices,
  options?: readonly string[],
): Contents {
  return executable(input, devices, programsOf(input, devices, 'build', options));
}

function programsOf(
  { sources }: Contents,
  devices: Devices,
  step: 'compile' | 'build',
  options?: readonly string[],
): NativeProgram[] {
  return sources.flatMap((source) =>
    devices.map((device) =>
      NativeProgram.fromSource(device, source, { foreign: true, options, step }),
    ),
  );
}

function executable(
  contents: Contents,
  devices: Devices,
  programs: readonly NativeProgram[],
): Contents {
  const { everything } = contents;
  const named = contents.named.map((part) => ({
    ...part,
    built: new Map(
      devices.map((device) => [device, buildNamed(part, device, everything !== undefined)]),
    ),
  }));
  return { ...NOTHING, named, everything, modules: programs.map((program) => new Module(program)) };
}

/** A kernel that nobody asked for by name and that the device cannot run is refused at its launch. */
function buildNamed(
  { kernel, constants }: NamedPart,
  device: RuntimeDevice,
  unasked: boolean,
): { native: NativeKernel; ahead?: BuiltAhead } | undefined {
  const standIn = standInFor(device, kernel.name);
  if (standIn) return { native: standIn };
  const { fn, identity: name, signature, localRange, options } = kernel;
  if (!signature) return undefined;
  const { precision, onAssert } = currentRuntime().config;
  try {
    const ahead = BuiltAhead.build(device, {
      fn,
      name,
      signature,
      localRange,
      constants,
      precision: options.precision ?? precision,
      boundsChecks: options.boundsChecks ?? true,
      fastMath: options.fastMath,
      asserts: onAssert !== 'off',
    });
    return ahead && { native: ahead.native, ahead };
  } catch (error) {
    if (unasked && (error as SyclError).code === 'kernel_not_supported') return undefined;
    throw error;
  }
}
