import { nodeFlagsFor } from '@tsycl/mock/loaders';
import { runTask } from '../children';
import { DEVICE_OPTION, existingFile, selecting, type Command } from '../command';
import { counted, printable } from '../format';
import type { Compiled, Request } from '../tasks/build-module';

export const compile: Command = {
  summary: "Build a module's named kernels, and print their source or save a bundle",
  operands: 'MODULE',
  arity: [1, 1],
  options: {
    device: DEVICE_OPTION,
    kernel: { value: 'NAME', help: 'Only this kernel' },
    bundle: { value: 'OUTPUT', help: 'Save a bundle, which loadKernelBundle() opens' },
  },
  async run({ operands: [file], values }) {
    const module = existingFile(file);
    const request: Request = { module, only: values.kernel, bundle: values.bundle };
    const compiled = await runTask<Compiled>('build-module', request, {
      env: selecting(values.device),
      nodeFlags: nodeFlagsFor(module, 'tsycl compile'),
    });
    const { kernels, device, bundle } = compiled;
    const sources = kernels.map(({ name, source }) => `// ${printable(name)}\n${source}`);
    const text = bundle
      ? `Saved ${counted(kernels.length, 'kernel')} for ${device} in ${bundle}.`
      : sources.join('\n');
    return { text, data: compiled };
  },
};
