import { Nvrtc } from '@tsycl/adapter-cuda';

/** Defines tests that need NVRTC and no GPU, or a visible skip. CI installs it. */
export function describeNvrtc(define: (nvrtc: Nvrtc) => void) {
  let nvrtc: Nvrtc;
  try {
    nvrtc = new Nvrtc();
  } catch (error) {
    if (process.env.CI) throw error;
    process.stderr.write(`Skipping tests that compile CUDA: ${(error as Error).message}\n`);
    return test.skip('needs NVRTC', () => {});
  }
  define(nvrtc);
}
