import {
  linkageOf,
  segmentsOf,
  type AheadRequest,
  type BoundKernel,
  type Image,
} from '@tsycl/compiler';
import type { Program } from '../cache/programs';
import type { Device } from '../devices/device';
import { savedProgram } from './modules';
import { NativeKernel } from './native-kernel';
import type { SavedProgram } from './saved-format';

/** A named kernel that was built from its signature, for every launch that fits it. */
export class BuiltAhead {
  readonly native: NativeKernel;
  private readonly image: Image;
  private readonly program: Program;

  private constructor(
    device: Device,
    private readonly kernel: BoundKernel,
  ) {
    this.image = kernel.compile('none').image;
    this.program = device.programs.getBuilt(this.image);
    this.native = new NativeKernel(
      device,
      kernel.request.name!.text,
      this.program,
      this.image.entry,
      { segments: segmentsOf(kernel) },
    );
  }

  /** Undefined if only a launch can say what the kernel is to be compiled for. */
  static build(device: Device, request: AheadRequest): BuiltAhead | undefined {
    const kernel = device.compiler.bindAhead(request);
    return kernel && new BuiltAhead(device, kernel);
  }

  get source(): string {
    return this.image.source;
  }

  toSaved(): SavedProgram {
    const { device, name, entry } = this.native;
    const linkage = linkageOf(this.kernel, this.image);
    return savedProgram(device, this.program.binary(), this.image.source, [
      { name, entry, linkage },
    ]);
  }
}
