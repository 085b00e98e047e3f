/** The functions that make bundles, and take them from state to state. */
import { currentRuntime, loadModules, readBundleFile, withUserErrors } from '@tsycl/runtime';
import { checkOptions, ensure, show } from '../checks';
import { checkContext, type Context } from '../context';
import type { Device } from '../device';
import { getKernelIds, KernelId } from '../kernel';
import { Constants } from '../specialization-constant';
import {
  buildContents,
  compileContents,
  linkContents,
  merge,
  NOTHING,
  withConstants,
  type Contents,
  type Devices,
} from './contents';
import { KernelBundle, type BundleState } from './kernel-bundle';

const STATES = ['input', 'object', 'executable'];
const LANGUAGES = ['opencl', 'cuda', 'wgsl'] as const;

/** A language of foreign kernels. Each builds only on the backend that speaks it. */
export type SourceLanguage = (typeof LANGUAGES)[number];

/** Limits `getKernelBundle` to some devices or kernels. */
export interface BundleOptions {
  /** By default, all of the context's. */
  devices?: readonly Device[];
  /** By default, every kernel of the program, closures included. */
  kernelIds?: readonly KernelId[];
}

/** The devices and compiler flags for `compile`, `link` and `build`. */
export interface BuildOptions {
  /** By default, all of the bundle's. */
  devices?: readonly Device[];
  /** For the compiler or the linker of foreign source, such as `['-DTILE=16']`. */
  options?: readonly string[];
}

/** The program's own kernels. */
export function getKernelBundle<State extends BundleState>(
  context: Context,
  state: State,
  options: BundleOptions = {},
): KernelBundle<State> {
  checkContext(context);
  ensure(
    STATES.includes(state),
    () => `A bundle's state is 'input', 'object' or 'executable', not ${show(state)}.`,
  );
  checkOptions(options, { devices: 'any', kernelIds: 'any' }, 'a bundle');
  const devices = chooseDevices(options.devices, context.devices, 'the context');
  const { kernelIds = getKernelIds() } = options;
  ensure(
    Array.isArray(kernelIds) && kernelIds.every((id) => id instanceof KernelId),
    () => `The option kernelIds must be a list of kernel ids, not ${show(kernelIds)}.`,
  );
  if (state === 'input') requireAspect(devices, 'onlineCompiler');
  const constants = new Constants();
  const input = new KernelBundle(context, devices, 'input', {
    ...NOTHING,
    named: [...new Set<KernelId>(kernelIds)].map(({ kernel }) => ({ kernel, constants })),
    everything: options.kernelIds ? undefined : constants,
  });
  return { input: () => input, object: () => compile(input), executable: () => build(input) }[
    state
  ]() as KernelBundle<State>;
}

/** Source in a device's own language, for those of the context's devices that build it. */
export function createKernelBundleFromSource(
  context: Context,
  language: SourceLanguage,
  text: string,
): KernelBundle<'input'> {
  checkContext(context);
  ensure(
    LANGUAGES.includes(language),
    () => `The language must be one of ${LANGUAGES.join(', ')}, not ${show(language)}.`,
  );
  ensure(
    typeof text === 'string' && !text.includes('\0'),
    () => `Source must be a string without NUL characters, not ${show(text)}.`,
  );
  const devices = context.devices.filter(({ info }) => info.imageFormat === language);
  ensure(
    devices.length > 0,
    () =>
      `No device of the context builds ${language} source: it has ${context.devices.map(({ name, backend }) => `${name} (${backend})`).join(', ')}.`,
  );
  requireAspect(devices, 'onlineCompiler');
  return new KernelBundle(context, devices, 'input', { ...NOTHING, sources: [text] });
}

/** Opens a saved bundle, or a binary from a vendor's compiler, on the devices that it fits. */
export function loadKernelBundle(
  context: Context,
  pathOrBytes: string | URL | Uint8Array,
): KernelBundle<'executable'> {
  checkContext(context);
  const isPath = typeof pathOrBytes === 'string' || pathOrBytes instanceof URL;
  ensure(
    isPath || ArrayBuffer.isView(pathOrBytes),
    () => `A bundle is loaded from a path or a Uint8Array, not ${show(pathOrBytes)}.`,
  );
  const { buffer, byteOffset, byteLength } = isPath ? readBundleFile(pathOrBytes) : pathOrBytes;
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  const origin = isPath ? `The file ${pathOrBytes}` : 'The code object';
  const modules = withUserErrors(() => loadModules(natives(context.devices), bytes, origin));
  const devices = context.devices.filter(({ native }) =>
    modules.some(({ device }) => device === native),
  );
  return new KernelBundle(context, devices, 'executable', { ...NOTHING, modules });
}

/** Turns an input bundle into an object bundle for `link`. A failure throws `build`. */
export function compile(
  input: KernelBundle<'input'>,
  options: BuildOptions = {},
): KernelBundle<'object'> {
  const bundles = checkBundles([input], 'compile', 'input');
  if (input.contents.sources.length > 0)
    requireAspect(sharedDevices(bundles, options), 'onlineLinker');
  return advance(bundles, 'object', compileContents, options);
}

/** Foreign objects are linked into one program, so they may call each other's functions. */
export function link(
  objects: KernelBundle<'object'> | readonly KernelBundle<'object'>[],
  options: BuildOptions = {},
): KernelBundle<'executable'> {
  return advance(
    checkBundles([objects].flat(), 'link', 'object'),
    'executable',
    linkContents,
    options,
  );
}

/** Does `compile` and `link` in one step. */
export function build(
  input: KernelBundle<'input'>,
  options: BuildOptions = {},
): KernelBundle<'executable'> {
  return advance(checkBundles([input], 'build', 'input'), 'executable', buildContents, options);
}

/** One bundle with the kernels of several that have the same context, devices and state. */
export function join<State extends BundleState>(
  bundles: readonly KernelBundle<State>[],
): KernelBundle<State> {
  ensure(Array.isArray(bundles), () => `join() takes a list of bundles, not ${show(bundles)}.`);
  const [{ context, devices, state }] = checkBundles<State>(bundles, 'join', bundles[0]?.state);
  ensure(
    bundles.every(
      (each: KernelBundle) =>
        each.devices.length === devices.length &&
        each.devices.every((device) => devices.includes(device)),
    ),
    'join() takes bundles for the same devices.',
  );
  const constants = constantsOf(bundles);
  const agrees = (bundle: KernelBundle): boolean =>
    [...bundle.constants].every(([constant, value]) => Object.is(constants.get(constant), value));
  ensure(
    state !== 'input' || bundles.every(agrees),
    'An input bundle has one value for each specialization constant, and these give one different values. Compile or build them before joining.',
  );
  return new KernelBundle(context, devices, state, contentsOf(bundles), constants);
}

/** Frees what the compilers hold. Built kernels stay usable, and the next build starts them again. */
export function releaseCompilers(): void {
  withUserErrors(() => currentRuntime().releaseCompilers());
}

function advance<State extends BundleState>(
  bundles: readonly KernelBundle[],
  state: State,
  step: (contents: Contents, devices: Devices, options?: readonly string[]) => Contents,
  options: BuildOptions,
): KernelBundle<State> {
  const devices = sharedDevices(bundles, options);
  const flags = options.options ?? [];
  ensure(
    Array.isArray(flags) && flags.every((flag) => typeof flag === 'string' && !flag.includes('\0')),
    () => `The option options must be a list of strings, not ${show(flags)}.`,
  );
  const constants = constantsOf(bundles);
  // An input bundle's constants may still change, so what is made from it takes a copy.
  const contents =
    bundles[0].state === 'input'
      ? withConstants(contentsOf(bundles), constants)
      : contentsOf(bundles);
  const made = withUserErrors(() => step(contents, natives(devices), options.options));
  return new KernelBundle(bundles[0].context, devices, state, made, constants);
}

function contentsOf(bundles: readonly KernelBundle[]): Contents {
  return merge(bundles.map(({ contents }) => contents));
}

function constantsOf(bundles: readonly KernelBundle[]): Constants {
  return new Constants(bundles.flatMap(({ constants }) => [...constants]));
}

function checkBundles<State extends BundleState>(
  bundles: readonly KernelBundle<State>[],
  action: string,
  state: BundleState,
): readonly KernelBundle<State>[] {
  ensure(bundles.length > 0, `${action}() needs at least one bundle.`);
  for (const bundle of bundles) {
    ensure(bundle instanceof KernelBundle, () => `${action}() takes bundles, not ${show(bundle)}.`);
    ensure(
      bundle.state === state,
      `${action}() needs bundles in the state '${state}', and one is in '${bundle.state}'.`,
    );
    ensure(bundle.context === bundles[0].context, `${action}() takes bundles of one context.`);
  }
  return bundles;
}

function sharedDevices(bundles: readonly KernelBundle[], options: BuildOptions): readonly Device[] {
  checkOptions(options, { devices: 'any', options: 'any' }, 'a build');
  const shared = bundles[0].devices.filter((device) =>
    bundles.every(({ devices }) => devices.includes(device)),
  );
  ensure(shared.length > 0, 'The bundles have no device in common.');
  return chooseDevices(options.devices, shared, 'the bundle');
}

function chooseDevices(
  chosen: readonly Device[] | undefined,
  among: readonly Device[],
  owner: string,
): readonly Device[] {
  if (chosen === undefined) return among;
  ensure(
    Array.isArray(chosen) && chosen.length > 0 && chosen.every((device) => among.includes(device)),
    `The option devices must list one or more devices of ${owner}.`,
  );
  return [...new Set<Device>(chosen)];
}

function requireAspect(
  devices: readonly Device[],
  aspect: 'onlineCompiler' | 'onlineLinker',
): void {
  for (const device of devices)
    ensure(device.has(aspect), `${device.name} lacks the aspect ${aspect}.`);
}

function natives(devices: readonly Device[]): Devices {
  return devices.map(({ native }) => native);
}
