import type { EmitOptions } from '../emit/signature';
import type { Image } from '../image';
import type { Kernel } from '../ir/nodes';

/** What an image was printed from, which is what fusion works on. */
export interface MachineCode {
  readonly kernel: Kernel;
  readonly options: EmitOptions;
  readonly emit: (kernel: Kernel, options: EmitOptions) => Image;
}

const codes = new WeakMap<Image, MachineCode>();

export function imageOf(code: MachineCode): Image {
  const image = code.emit(code.kernel, code.options);
  codes.set(image, code);
  return image;
}

export function machineCodeOf(image: Image): MachineCode | undefined {
  return codes.get(image);
}
