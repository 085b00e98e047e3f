import { address } from 'koffi';
import { keepingSignalHandlers, UrError, UrResult } from '@tsycl/ur';
import { markAsGenerated, openBinary } from './binary';
import type { OpenClContext } from './context';
import type { OpenClDevice } from './device';
import { wordsOf } from './driver';
import { failure } from './errors';
import { withOptionText } from './options';
import { Properties } from './properties';

const PROGRAM = { binarySizes: 0x1165, binaries: 0x1166, kernelNames: 0x1168 };
const BUILD = { log: 0x1183 };
const KEEP_PARAMETERS = '-cl-kernel-arg-info';

/** A `cl_program`, for one device. */
export class OpenClProgram {
  private readonly properties: Properties<keyof typeof PROGRAM>;

  private constructor(
    readonly context: OpenClContext,
    readonly device: OpenClDevice,
    readonly handle: bigint,
    /** The compiler wrote its kernels, and not a user. */
    readonly generated: boolean,
    private readonly ownOptions: readonly string[] = [KEEP_PARAMETERS],
  ) {
    this.properties = new Properties(PROGRAM, (...args) =>
      context.driver.clGetProgramInfo(handle, ...args),
    );
  }

  static fromSource(
    context: OpenClContext,
    device: OpenClDevice,
    source: string,
    foreign = false,
  ): OpenClProgram {
    const handle = context.driver.clCreateProgramWithSource(context.handle, 1, [source], null);
    if (foreign) return new OpenClProgram(context, device, handle, false);
    // Only a fence across work-groups has a use for a later language than 1.2.
    const language = source.includes('memory_scope_device') ? [device.newestLanguageOption] : [];
    return new OpenClProgram(context, device, handle, true, [...device.buildOptions, ...language]);
  }

  static fromBinary(
    context: OpenClContext,
    device: OpenClDevice,
    binary: Uint8Array,
  ): OpenClProgram {
    const { code, generated } = openBinary(binary);
    let program: OpenClProgram | undefined;
    try {
      const lists = [device.handle, code.length, address(code)].map((only) => wordsOf([only]));
      const handle = keepingSignalHandlers(() =>
        context.driver.clCreateProgramWithBinary(context.handle, 1, ...lists, null),
      );
      program = new OpenClProgram(context, device, handle, generated);
      program.build();
      return program;
    } catch (error) {
      program?.release();
      throw new UrError(
        UrResult.ERROR_INVALID_BINARY,
        `The binary is corrupt, or for another architecture than ${device.properties.text('name')}. ${(error as Error).message}`,
      );
    }
  }

  static link(
    context: OpenClContext,
    device: OpenClDevice,
    objects: readonly OpenClProgram[],
    options: readonly string[] = [],
  ): OpenClProgram {
    const [devices, inputs] = [[device], objects].map((list) =>
      wordsOf(list.map(({ handle }) => handle)),
    );
    const status = new Int32Array(1);
    const linkWith = (flags: readonly string[]) =>
      keepingSignalHandlers(() =>
        context.driver.clLinkProgram(
          context.handle,
          1,
          devices,
          flags.join(' '),
          inputs.length,
          inputs,
          null,
          null,
          status,
        ),
      );
    // Some linkers drop the parameters' types without this option, and others do not know it.
    let handle = linkWith([KEEP_PARAMETERS, ...options]);
    if (status[0] !== 0) {
      if (handle) context.driver.clReleaseProgram(handle);
      handle = linkWith(options);
    }
    const generated = objects.every((each) => each.generated);
    const program = handle
      ? new OpenClProgram(context, device, BigInt(handle), generated)
      : undefined;
    if (program && status[0] === 0) return program;
    const log = program?.log();
    program?.release();
    throw new UrError(
      UrResult.ERROR_PROGRAM_LINK_FAILURE,
      log || failure('clLinkProgram', status[0]).message,
    );
  }

  build(options: readonly string[] = []): void {
    this.runCompiler(options, (devices, text) =>
      this.context.driver.clBuildProgram(this.handle, 1, devices, text, null, null),
    );
  }

  compile(options: readonly string[] = []): void {
    this.runCompiler(options, (devices, text) =>
      this.context.driver.clCompileProgram(
        this.handle,
        1,
        devices,
        text,
        0,
        null,
        null,
        null,
        null,
      ),
    );
  }

  binary(): Uint8Array | undefined {
    // PoCL generates machine code only now.
    return keepingSignalHandlers(() => {
      const binaries = this.properties
        .words('binarySizes')
        .map((size) => new Uint8Array(Number(size)));
      const targets = wordsOf(binaries.map((bytes) => (bytes.length > 0 ? address(bytes) : 0)));
      this.context.driver.clGetProgramInfo(
        this.handle,
        PROGRAM.binaries,
        targets.byteLength,
        targets,
        null,
      );
      const binary = binaries.find((bytes) => bytes.length > 0);
      return binary && this.generated ? markAsGenerated(binary) : binary;
    });
  }

  kernelNames(): string[] {
    return this.properties
      .text('kernelNames')
      .split(';')
      .filter((name) => name !== '');
  }

  release(): void {
    this.context.driver.clReleaseProgram(this.handle);
  }

  private runCompiler(
    options: readonly string[],
    run: (devices: BigUint64Array, options: string) => void,
  ): void {
    try {
      withOptionText([...this.ownOptions, ...options], (text) =>
        keepingSignalHandlers(() => run(wordsOf([this.device.handle]), text)),
      );
    } catch (error) {
      const { result, message } = error as UrError;
      if (result !== UrResult.ERROR_PROGRAM_BUILD_FAILURE) throw error;
      throw new UrError(result, `${this.log()}\n${message}`.trim());
    }
  }

  private log(): string {
    const { context, handle, device } = this;
    return new Properties(BUILD, (...args) =>
      context.driver.clGetProgramBuildInfo(handle, device.handle, ...args),
    ).text('log');
  }
}
