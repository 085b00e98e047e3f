import type { Scalar, SpecializationConstant } from '@tsycl/compiler';
import { encodeBundle, withUserErrors, writeBundleFile, type SavedProgram } from '@tsycl/runtime';
import { ensure, show } from '../checks';
import type { Context } from '../context';
import type { Device } from '../device';
import { KernelId, type Kernel } from '../kernel';
import { Constants } from '../specialization-constant';
import { BuiltKernel, notBuiltYet } from './built-kernel';
import type { Contents } from './contents';

/** How far a bundle is built. Only an executable one can launch its kernels. */
export type BundleState = 'input' | 'object' | 'executable';

/** Kernels for some of a context's devices, at one stage of being built. */
export class KernelBundle<State extends BundleState = BundleState> {
  readonly context: Context;
  readonly devices: readonly Device[];
  readonly state: State;
  readonly #contents: Contents;
  readonly #constants: Constants;

  /** @internal */
  constructor(
    context: Context,
    devices: readonly Device[],
    state: State,
    contents: Contents,
    constants = new Constants(),
  ) {
    this.context = context;
    this.devices = devices;
    this.state = state;
    this.#contents = contents;
    this.#constants = constants;
  }

  /** @internal */
  get contents(): Contents {
    return this.#contents;
  }

  /** @internal */
  get constants(): Constants {
    return this.#constants;
  }

  /** Of its named kernels. Foreign and loaded kernels have only names. */
  getKernelIds(): KernelId[] {
    return this.#contents.named.map(({ kernel }) => kernel.id);
  }

  /** Those of foreign source are known once it is executable. */
  getKernelNames(): string[] {
    const { named, modules } = this.#contents;
    const names = [
      ...named.map(({ kernel }) => kernel.name),
      ...modules.flatMap(({ kernelNames }) => kernelNames),
    ];
    return [...new Set(names)];
  }

  hasKernel(nameOrId: string | KernelId): boolean {
    return withUserErrors(() => this.#find(nameOrId)) !== undefined;
  }

  /** Of several kernels with one name, a named kernel comes before foreign ones, and a later before an earlier. */
  getKernel(this: KernelBundle<'executable'>, nameOrId: string | KernelId): BuiltKernel {
    this.#ensureState('executable', 'getKernel');
    const kernel = withUserErrors(() => this.#find(nameOrId));
    ensure(kernel, () => {
      const name = typeof nameOrId === 'string' ? nameOrId : nameOrId.name;
      const names = this.getKernelNames();
      return `The bundle has no kernel named ${JSON.stringify(name)}.${names.length > 0 ? ` It has ${names.join(', ')}.` : ''}`;
    });
    return kernel;
  }

  /** Fixes the value for all that is built from this bundle afterwards. */
  setSpecializationConstant<T extends Scalar>(
    this: KernelBundle<'input'>,
    constant: SpecializationConstant<T>,
    value: NoInfer<T>,
  ): void {
    this.#ensureState('input', 'setSpecializationConstant');
    this.#constants.assign(constant, value);
  }

  /** Throws if its kernels were built with different values, or if it has only loaded or foreign ones. */
  getSpecializationConstant<T extends Scalar>(constant: SpecializationConstant<T>): T {
    const value = this.#constants.valueOrDefault(constant);
    const { named, everything, modules } = this.#contents;
    ensure(
      modules.length === 0 || named.length > 0 || everything,
      'A bundle of loaded or foreign kernels does not know their specialization constants.',
    );
    ensure(
      this.state === 'input' ||
        named.every(({ constants }) => Object.is(constants.get(constant) ?? value, value)),
      'The kernels of this bundle were built with different values of the specialization constant.',
    );
    return value;
  }

  /** What `save` writes. */
  toBytes(this: KernelBundle<'executable'>): Uint8Array {
    this.#ensureState('executable', 'Saving');
    const { named, modules } = this.#contents;
    const names = named.map(({ kernel }) => kernel.name);
    const twice = names.find((name, k) => names.indexOf(name) < k);
    ensure(!twice, `A saved bundle finds kernels by name, and two are named ${twice}.`);
    ensure(named.length + modules.length > 0, 'The bundle has no named kernel to save.');
    const programs = withUserErrors(() =>
      this.#oneDeviceOfEachKind().flatMap(({ native: device }): SavedProgram[] => [
        ...modules.filter((module) => module.device === device).map((module) => module.toSaved()),
        ...named.map(({ kernel, built }) => {
          const ahead = built!.get(device)?.ahead;
          ensure(ahead, () => `The bundle cannot be saved. ${notBuiltYet(kernel.name)}`);
          return ahead.toSaved();
        }),
      ]),
    );
    return encodeBundle(programs);
  }

  /** Writes a file that `loadKernelBundle` opens with no compiler. A failure leaves an old file as it was. */
  save(this: KernelBundle<'executable'>, path: string | URL): void {
    ensure(
      typeof path === 'string' || path instanceof URL,
      () => `save() takes a path, not ${show(path)}.`,
    );
    writeBundleFile(path, this.toBytes());
  }

  /**
   * The constants that the kernel gets from this bundle, or undefined if it is not in it.
   * @internal
   */
  constantsFor(kernel: Kernel | undefined): Constants | undefined {
    const { named, everything } = this.#contents;
    return named.find((part) => part.kernel === kernel)?.constants ?? everything;
  }

  #find(nameOrId: string | KernelId): BuiltKernel | undefined {
    ensure(
      typeof nameOrId === 'string' || nameOrId instanceof KernelId,
      () => `A kernel is found by its name or its id, not by ${show(nameOrId)}.`,
    );
    const { context, devices } = this;
    const { named, modules } = this.#contents;
    const part = named.findLast(({ kernel }) => kernel.id === nameOrId || kernel.name === nameOrId);
    if (part) {
      return new BuiltKernel(part.kernel.name, context, devices, {
        named: part,
        on: (device) => part.built?.get(device)?.native,
      });
    }
    if (typeof nameOrId !== 'string') return undefined;
    const found = new Map(
      modules
        .flatMap((module) => module.find(nameOrId) ?? [])
        .map((kernel) => [kernel.device, kernel]),
    );
    const having = devices.filter(({ native }) => found.has(native));
    if (having.length === 0) return undefined;
    return new BuiltKernel(nameOrId, context, having, { on: (device) => found.get(device) });
  }

  #oneDeviceOfEachKind(): Device[] {
    const kindOf = ({ native }: Device): string =>
      `${native.architecture} ${native.info.instructionSets}`;
    return [...new Map(this.devices.map((device) => [kindOf(device), device])).values()];
  }

  #ensureState(state: BundleState, action: string): void {
    ensure(
      this.state === state,
      `${action} needs a bundle in the state '${state}', and this one is in '${this.state}'.`,
    );
  }
}
