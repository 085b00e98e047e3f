import { address, view } from 'koffi';
import { keepingSignalHandlers, UrError, UrResult, type ParameterInfo } from '@tsycl/ur';
import { checkCodeObject } from './code-object';
import type { CudaDevice } from './device';
import { outInt, outWord, type DriverError } from './driver';
import { CudaKernel } from './kernel';
import { demangle, parametersOfProbe, SIGNATURE_PROBE } from './mangling';
import type { Nvrtc } from './nvrtc';

const NO_BINARY_FOR_GPU = 209;
const UNSUPPORTED_PTX_VERSION = 222;
const LINK_INPUTS = { cubin: 0, ptx: 1, fatbin: 2 };
const JIT_ERROR_LOG_AND_ITS_SIZE = Int32Array.of(5, 6);

interface Source {
  readonly text: string;
  readonly foreign?: boolean;
  options?: readonly string[];
}

/** Source, a relocatable object or a loaded module. */
export class CudaProgram {
  binary?: Uint8Array;
  private module?: bigint;
  /** Its own, or those of the objects that were linked into it. */
  private sources: Source[];

  constructor(
    private readonly device: CudaDevice,
    private readonly nvrtc: Nvrtc,
    source?: Source,
  ) {
    this.sources = source ? [source] : [];
  }

  build(options: readonly string[] = []): void {
    if (!this.module) this.load(this.translate(options));
  }

  compile(options: readonly string[] = []): void {
    this.binary = this.translate([...options, '--relocatable-device-code=true']);
  }

  link(objects: readonly CudaProgram[], options: readonly string[] = []): this {
    if (options.length > 0)
      throw new UrError(UrResult.ERROR_INVALID_VALUE, "CUDA's linker takes no options.");
    const driver = this.device.activate();
    const log = Buffer.alloc(16_384);
    const values = BigUint64Array.of(address(log), BigInt(log.length));
    const linker = outWord((out) =>
      driver.cuLinkCreate_v2(2, JIT_ERROR_LOG_AND_ITS_SIZE, values, out),
    );
    try {
      for (const object of objects) {
        const { format, bytes } = checkCodeObject(object.binary!);
        driver.cuLinkAddData_v2(
          linker,
          LINK_INPUTS[format],
          bytes,
          bytes.length,
          'object',
          0,
          null,
          null,
        );
      }
      const size = new BigUint64Array(1);
      const cubin = outWord((out) => driver.cuLinkComplete(linker, out, size));
      this.sources = objects.flatMap(({ sources }) => sources);
      return this.load(new Uint8Array(view(cubin, Number(size[0]))).slice());
    } catch (error) {
      const text = log.toString('utf8', 0, log.indexOf(0));
      throw new UrError(UrResult.ERROR_PROGRAM_LINK_FAILURE, text || (error as Error).message);
    } finally {
      driver.cuLinkDestroy(linker);
      // The linker writes to both until it is destroyed.
      log.fill(0);
      values.fill(0n);
    }
  }

  load(binary: Uint8Array): this {
    const { format, bytes } = checkCodeObject(binary);
    try {
      this.module = outWord((out) =>
        keepingSignalHandlers(() => this.device.activate().cuModuleLoadData(out, bytes)),
      );
    } catch (error) {
      const { result, status, message } = error as DriverError;
      if (result !== UrResult.ERROR_INVALID_BINARY) throw error;
      const target =
        format === 'ptx' ? /^\s*\.target sm_(\d+)/m.exec(bytes.toString('latin1')) : null;
      const problem =
        status === NO_BINARY_FOR_GPU || Number(target?.[1]) > this.device.capability
          ? `is for another architecture than this device's sm_${this.device.capability}`
          : status === UNSUPPORTED_PTX_VERSION
            ? 'needs a newer driver'
            : 'is corrupt or cut short';
      throw new UrError(result, `The ${format} ${problem}: ${message}`);
    }
    this.binary = binary;
    return this;
  }

  /** Each kernel's symbol, by its name in the source, or by the symbol itself if it is overloaded. */
  kernelSymbols(): Map<string, string> {
    const driver = this.device.activate();
    const handles = new BigUint64Array(
      outInt((out) => driver.cuModuleGetFunctionCount(out, this.module!)),
    );
    if (handles.length > 0)
      driver.cuModuleEnumerateFunctions(handles, handles.length, this.module!);
    const symbols = [...handles].map((handle) => new CudaKernel(this.device, handle).symbol);
    const names = symbols.map((symbol) => demangle(symbol).name);
    return new Map(
      symbols.map((symbol, k) => [
        names.indexOf(names[k]) === names.lastIndexOf(names[k]) ? names[k] : symbol,
        symbol,
      ]),
    );
  }

  kernel(name: string): CudaKernel {
    const lookUp = (symbol: string): bigint =>
      outWord((out) => this.device.activate().cuModuleGetFunction(out, this.module!, symbol));
    let handle: bigint;
    try {
      handle = lookUp(name);
    } catch (error) {
      const notFound = (error as UrError).result === UrResult.ERROR_INVALID_KERNEL_NAME;
      const symbol = notFound && this.kernelSymbols().get(name);
      if (!symbol) throw error;
      handle = lookUp(symbol);
    }
    return new CudaKernel(this.device, handle, (cName) => this.declaredParameters(cName));
  }

  release(): void {
    if (this.module) this.device.activate().cuModuleUnload(this.module);
  }

  private translate(options: readonly string[]): Uint8Array {
    const [source] = this.sources;
    source.options = options;
    return this.nvrtc.compile(
      source.text,
      this.device.capability,
      source.foreign ? options : undefined,
    );
  }

  private declaredParameters(name: string): ParameterInfo[] | undefined {
    for (const { text, foreign, options } of this.sources) {
      if (!foreign) continue;
      try {
        const expression = `tsycl_signature<decltype(${name})>`;
        const probed = `${text}\n${SIGNATURE_PROBE}\n`;
        return parametersOfProbe(
          this.nvrtc.symbolOf(expression, probed, this.device.capability, options!),
        );
      } catch {
        // The kernel is in another source, or in a namespace.
      }
    }
    return undefined;
  }
}
