import type { DeviceImage } from '@tsycl/ur';
import { checkKeys } from './checks';

/** Stands in for the named kernels, whose functions are then never compiled. */
export interface MockImage {
  /** As in `sycl.kernel(fn, { name })`. */
  readonly kernels: readonly string[];
  readonly usesAssert?: boolean;
}

const IMAGE_PREFIX = '// mock image of ';
const FOREIGN_KERNEL = /\b(?:__kernel|kernel|__global__)\s+void\s+(\w+)/g;
const ATTRIBUTE = /\b__(?:attribute__\s*\(\(.*?\)\)\)?|launch_bounds__\s*\(.*?\))/g;

export function toDeviceImages(image: MockImage): DeviceImage[] {
  checkKeys(image, ['kernels', 'usesAssert'], 'a mock image');
  const { kernels, usesAssert = false } = image;
  if (!Array.isArray(kernels) || kernels.some((name) => typeof name !== 'string')) {
    throw new TypeError('A mock image needs `kernels`, an array of kernel names.');
  }
  const source = IMAGE_PREFIX + JSON.stringify(kernels);
  return kernels.map((entry) => ({ source, entry, usesAssert }));
}

export function isMockImage(source: string): boolean {
  return source.startsWith(IMAGE_PREFIX);
}

/** The kernels of a mock image, or those that OpenCL C or CUDA source declares. */
export function kernelNamesIn(source: string): string[] {
  if (isMockImage(source)) return JSON.parse(source.slice(IMAGE_PREFIX.length));
  return [...source.replace(ATTRIBUTE, '').matchAll(FOREIGN_KERNEL)].map(([, name]) => name);
}
