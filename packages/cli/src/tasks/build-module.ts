/** Loads a user's module, and builds the named kernels that it makes for the default device. */
import { existsSync, realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { Context, getKernelBundle, getKernelIds } from '@tsycl/sycl';
import { generatedSourceOf } from '@tsycl/sycl/internal';
import { serve } from '../children';

export interface Request {
  readonly module: string;
  readonly only?: string;
  readonly bundle?: string;
}

export interface Compiled {
  readonly device: string;
  readonly language: string;
  readonly kernels: readonly { readonly name: string; readonly source: string }[];
  readonly bundle?: string;
}

serve(async ({ module, only, bundle: path }: Request): Promise<Compiled> => {
  if (path && existsSync(path) && realpathSync(path) === realpathSync(module))
    throw new Error(`The bundle would overwrite the module, ${path}.`);
  await load(module);
  const all = getKernelIds();
  if (all.length === 0) {
    throw new Error(
      `${module} makes no kernel with sycl.kernel(), or it imports another copy of tsycl than this command's.`,
    );
  }
  const kernelIds = all.filter(({ name }) => name === (only ?? name));
  if (kernelIds.length === 0)
    throw new Error(
      `There is no kernel ${only}. It has ${all.map(({ name }) => name).join(', ')}.`,
    );
  const context = new Context();
  const [device] = context.devices;
  const bundle = getKernelBundle(context, 'executable', { kernelIds });
  const kernels = kernelIds.map((id) => ({ name: id.name, source: generatedSourceOf(bundle, id) }));
  if (path) bundle.save(path);
  return { device: device.name, language: device.info.imageFormat, kernels, bundle: path };
});

async function load(module: string): Promise<void> {
  // ts-node hooks only `require`.
  if (process.execArgv.includes('--require')) require(module);
  else await import(pathToFileURL(module).href);
}
