const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');

/** Tests start with an empty kernel cache, and leave the user's own alone. */
module.exports = () => {
  const directory = mkdtempSync(join(tmpdir(), 'tsycl-test-cache-'));
  process.env.TSYCL_CACHE_DIR = directory;
  delete process.env.TSYCL_DEVICE_SELECTOR;
  process.env.TSYCL_CHECKS = 'seed=1';
  // What a test sets in its own process.env never reaches a driver.
  process.env.POCL_DEVICES ??= 'pthread pthread';
  // One plain build for each kernel, in place of a vectorised one for each group size, takes half the time.
  process.env.POCL_WORK_GROUP_SPECIALIZATION ??= '0';
  process.env.POCL_WORK_GROUP_METHOD ??= 'loops';
  process.env.MESA_SHADER_CACHE_DIR = join(directory, 'mesa');
  process.env.POCL_CACHE_DIR = join(directory, 'pocl');
  process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
};
