/** Built code on one device, and its way to a file and back. */
import { UrResult, type UrError } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { SyclError, toUserError } from '../errors';
import { NativeKernel } from './native-kernel';
import { NativeProgram } from './native-program';
import { decodeBundle, looksSaved, type SavedKernel, type SavedProgram } from './saved-format';

/** A built program, with its kernels by name. */
export class Module {
  private readonly listed?: readonly SavedKernel[];
  private readonly kernels = new Map<string, NativeKernel>();

  constructor(
    private readonly program: NativeProgram,
    kernels?: readonly SavedKernel[],
  ) {
    this.listed = kernels ?? program.kernelNames()?.map((name) => ({ name, entry: name }));
  }

  get device(): Device {
    return this.program.device;
  }

  get kernelNames(): string[] {
    return this.listed?.map(({ name }) => name) ?? [];
  }

  find(name: string): NativeKernel | undefined {
    if (this.kernels.has(name)) return this.kernels.get(name);
    const listed = this.listed
      ? this.listed.find((each) => each.name === name)
      : { name, entry: name };
    if (!listed) return undefined;
    try {
      this.program.kernel(listed.entry);
    } catch (error) {
      if ((error as UrError).result === UrResult.ERROR_INVALID_KERNEL_NAME) return undefined;
      throw error;
    }
    this.kernels.set(name, new NativeKernel(this.device, name, this.program, listed.entry, listed));
    return this.kernels.get(name);
  }

  toSaved(): SavedProgram {
    const kernels = this.listed?.map((each) =>
      each.linkage ? each : { ...each, info: this.find(each.name)?.info },
    );
    return savedProgram(this.device, this.program.binary(), this.program.source, kernels);
  }
}

export function savedProgram(
  device: Device,
  binary: Uint8Array | undefined,
  source: string | undefined,
  kernels: SavedProgram['kernels'],
): SavedProgram {
  const { backend, architecture, info } = device;
  const common = { backend, architecture, instructionSets: info.instructionSets, kernels };
  if (binary) return { ...common, form: 'binary', code: binary };
  if (source !== undefined) return { ...common, form: 'source', code: Buffer.from(source) };
  throw new SyclError('feature_not_supported', `${device.info.name} gives no binary to save.`);
}

/** Loads a saved bundle or a vendor's binary on those of the devices that it fits. */
export function loadModules(
  devices: readonly Device[],
  bytes: Uint8Array,
  origin: string,
): Module[] {
  if (bytes.length === 0) throw new SyclError('invalid', `${origin} is empty.`);
  if (!looksSaved(bytes)) return loadPlainBinary(devices, bytes, origin);
  const programs = decodeBundle(bytes, origin);
  const modules: Module[] = [];
  const missing: string[] = [];
  for (const device of devices) {
    for (const saved of programs) {
      if (saved.backend !== device.backend || saved.architecture !== device.architecture) continue;
      const { instructionSets: has = [] } = device.info;
      const lacks = saved.instructionSets?.filter((name) => !has.includes(name)) ?? [];
      missing.push(...lacks);
      if (lacks.length === 0) modules.push(new Module(revive(device, saved), saved.kernels));
    }
  }
  if (modules.length > 0) return modules;
  const list = (names: string[]): string => [...new Set(names)].join(', ');
  if (missing.length > 0) {
    throw new SyclError(
      'kernel_not_supported',
      `${origin} is for another architecture: it may use ${list(missing)}, which the device lacks.`,
    );
  }
  const has = list(programs.map(({ backend, architecture }) => `${backend} (${architecture})`));
  const needs = list(devices.map((device) => `${device.backend} (${device.architecture})`));
  const sameBackend = programs.some(({ backend }) => backend === devices[0].backend);
  throw new SyclError(
    sameBackend ? 'kernel_not_supported' : 'backend_mismatch',
    `${origin} is for another architecture: it was built for ${has}, and the context has ${needs}.`,
  );
}

function revive(device: Device, { form, code, kernels }: SavedProgram): NativeProgram {
  if (form === 'binary') return NativeProgram.fromBinary(device, code);
  const foreign = !kernels?.every(({ linkage }) => linkage);
  return NativeProgram.fromSource(device, Buffer.from(code).toString(), { foreign, step: 'build' });
}

function loadPlainBinary(devices: readonly Device[], bytes: Uint8Array, origin: string): Module[] {
  let refusal: SyclError | undefined;
  const modules = devices.flatMap((device) => {
    try {
      return [new Module(NativeProgram.fromBinary(device, new Uint8Array(bytes)))];
    } catch (cause) {
      if ((cause as UrError).result !== UrResult.ERROR_INVALID_BINARY) throw cause;
      const { code, message } = toUserError(cause) as SyclError;
      const problem = `${origin} is neither a saved bundle nor a binary that ${device.info.name} can load`;
      refusal ??= new SyclError(code, `${problem}: ${message}`, { cause });
      return [];
    }
  });
  if (modules.length === 0) throw refusal;
  return modules;
}
