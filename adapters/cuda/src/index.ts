import type { Adapter } from '@tsycl/ur';
import { CudaAdapter } from './cuda-adapter';
import { loadDriver, outInt } from './driver';
import { Nvrtc } from './nvrtc';

export { Nvrtc };

export function createAdapter(): Adapter {
  const driver = loadDriver();
  const version = outInt(driver.cuDriverGetVersion);
  return new CudaAdapter(driver, new Nvrtc(Math.floor(version / 1000)));
}
