import type { Image, ImageFormat } from '../image';
import type { Kernel } from '../ir/nodes';
import type { EmitOptions } from './signature';

type Emitter = (kernel: Kernel, options: EmitOptions) => Image;

/** Each loads at its first use, since most programs need one, and all would slow every start. */
export const EMITTERS: Record<ImageFormat, () => Emitter> = {
  cuda: () => (require('./emit-cuda') as typeof import('./emit-cuda')).emitCuda,
  opencl: () => (require('./emit-opencl') as typeof import('./emit-opencl')).emitOpenCl,
  wgsl: () => (require('./wgsl/emit-wgsl') as typeof import('./wgsl/emit-wgsl')).emitWgsl,
  c: () => (require('./emit-c') as typeof import('./emit-c')).emitC,
  javascript: () =>
    (require('./emit-javascript') as typeof import('./emit-javascript')).emitJavaScript,
};
