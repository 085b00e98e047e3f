import { loadModules, readBundleFile, withUserErrors, type Module } from '@tsycl/runtime';
import { show } from '@tsycl/sycl/internal';
import { deviceOf, type Agent } from './agent';
import { checkArgument } from './arguments';
import type { KernelSymbol } from './kernargs';
import { addKernelObject, removeKernelObject } from './kernel-objects';
import { codeOf } from './loaded-kernels';
import { check, HsaError, Status, withStatus } from './status';

/** The bytes of a code object: a saved kernel bundle, or a binary from a vendor's compiler. */
export class CodeObjectReader {
  /** @internal */
  readonly bytes: Uint8Array;
  /** @internal */
  readonly origin: string;

  private constructor(bytes: Uint8Array, origin: string) {
    this.bytes = bytes;
    this.origin = origin;
  }

  static fromFile(path: string | URL): CodeObjectReader {
    checkArgument(
      typeof path === 'string' || path instanceof URL,
      () => `fromFile() takes a path, not ${show(path)}.`,
    );
    const bytes = withStatus(Status.INVALID_FILE, () => readBundleFile(path));
    return new CodeObjectReader(bytes, `The file ${path}`);
  }

  /** Takes a copy. */
  static fromMemory(bytes: Uint8Array): CodeObjectReader {
    checkArgument(
      ArrayBuffer.isView(bytes),
      () => `fromMemory() takes a Uint8Array, not ${show(bytes)}.`,
    );
    const copy = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
    return new CodeObjectReader(copy, 'The code object');
  }
}

interface Loaded {
  readonly modules: Module[];
  readonly symbols: Map<string, KernelSymbol>;
}

/** Code objects that are loaded for agents. Once it is frozen, it gives their kernels' symbols. */
export class Executable implements Disposable {
  readonly #loaded = new Map<Agent, Loaded>();
  #state: 'unfrozen' | 'frozen' | 'destroyed' = 'unfrozen';

  get frozen(): boolean {
    return this.#state === 'frozen';
  }

  load(agent: Agent, reader: CodeObjectReader): this {
    this.#checkUnfrozen();
    const device = deviceOf(agent);
    checkArgument(
      reader instanceof CodeObjectReader,
      () => `load() takes a CodeObjectReader, not ${show(reader)}.`,
    );
    const modules = loadingCode(() => loadModules([device], reader.bytes, reader.origin));
    const known = this.#namesFor(agent);
    const twice = modules.flatMap((each) => each.kernelNames).find((name) => known.includes(name));
    check(!twice, Status.VARIABLE_ALREADY_DEFINED, `A kernel named ${twice} is loaded already.`);
    if (!this.#loaded.has(agent)) this.#loaded.set(agent, { modules: [], symbols: new Map() });
    this.#loaded.get(agent)!.modules.push(...modules);
    return this;
  }

  /** Ends loading. */
  freeze(): this {
    this.#checkUnfrozen();
    this.#state = 'frozen';
    return this;
  }

  /** The name may end in `.kd`. The agent is needed only if code was loaded for several. */
  getSymbol(name: string, agent: Agent = this.#onlyAgent()): KernelSymbol {
    this.#checkFrozen();
    deviceOf(agent);
    checkArgument(
      typeof name === 'string',
      () => `A symbol's name is a string, not ${show(name)}.`,
    );
    const loaded = this.#loaded.get(agent);
    for (const spelling of [name, name.replace(/\.kd$/, '')]) {
      if (loaded?.symbols.has(spelling)) return loaded.symbols.get(spelling)!;
      const code = loadingCode(() => {
        const kernel = loaded?.modules.flatMap((each) => each.find(spelling) ?? []).at(-1);
        return kernel && codeOf(kernel);
      });
      if (code) return loaded!.symbols.set(spelling, addKernelObject(agent, code)).get(spelling)!;
    }
    throw new HsaError(
      Status.INVALID_SYMBOL_NAME,
      `The executable has no kernel named ${JSON.stringify(name)} for ${agent.name}. It has ${this.#namesFor(agent).join(', ') || 'none'}.`,
    );
  }

  getSymbolNames(agent: Agent = this.#onlyAgent()): string[] {
    this.#checkFrozen();
    deviceOf(agent);
    return this.#namesFor(agent);
  }

  /** Its kernel objects become invalid. Dispatches that have been launched still finish. */
  destroy(): void {
    for (const { symbols } of this.#loaded.values()) symbols.forEach(removeKernelObject);
    this.#loaded.clear();
    this.#state = 'destroyed';
  }

  [Symbol.dispose](): void {
    this.destroy();
  }

  #namesFor(agent: Agent): string[] {
    return this.#loaded.get(agent)?.modules.flatMap(({ kernelNames }) => kernelNames) ?? [];
  }

  #onlyAgent(): Agent {
    this.#checkFrozen();
    const agents = [...this.#loaded.keys()];
    check(
      agents.length === 1,
      Status.INVALID_AGENT,
      `The executable has code for ${agents.length} agents, so name one.`,
    );
    return agents[0];
  }

  #checkFrozen(): void {
    this.#checkExists();
    check(this.frozen, Status.INVALID_EXECUTABLE, 'An executable has symbols only after freeze().');
  }

  #checkUnfrozen(): void {
    this.#checkExists();
    check(!this.frozen, Status.FROZEN_EXECUTABLE, 'The executable is frozen.');
  }

  #checkExists(): void {
    check(this.#state !== 'destroyed', Status.INVALID_EXECUTABLE, 'The executable was destroyed.');
  }
}

function loadingCode<T>(action: () => T): T {
  return withStatus(Status.INVALID_CODE_OBJECT, () => withUserErrors(action));
}
