import { join } from 'node:path';
import { Project } from '../../../test/support/project';

function run(body: string, env: Record<string, string> = {}) {
  using project = Project.linked();
  const source = join(__dirname, 'fixtures/loader.c');
  expect(project.run('cc', ['-shared', '-fPIC', source, '-o', 'libOpenCL.so.1']).status).toBe(0);
  const onStub = { LD_LIBRARY_PATH: project.path, TSYCL_DEVICE_SELECTOR: 'opencl' };
  return project.script(body, { ...onStub, ...env });
}

(process.platform === 'linux' ? describe : describe.skip)('with a stub loader, on Linux', () => {
  const REASON = 'clGetDeviceIDs failed: CL_OUT_OF_HOST_MEMORY (OpenCL error -6)';

  test('a broken platform says why, and hides no other', () => {
    const { stdout } = run(`
      console.log(sycl.getPlatforms().map(({ name }) => name).join());
      console.log(sycl.explainDefaultDevice());`);
    expect(stdout).toMatch(/^Sound\n/);
    expect(stdout).toContain(`  opencl: Broken: ${REASON}\n`);
  });

  test('tsycl devices lists a broken platform', () => {
    const { stdout } = run(`require('node:child_process')
      .execFileSync(process.execPath, ['node_modules/tsycl/bin/tsycl.js', 'devices'], { stdio: 'inherit' });`);
    expect(stdout).toContain(`  opencl: Broken: ${REASON}\n`);
  });

  test('with no other platform, its reason is why there is no device', () => {
    const { stderr } = run('sycl.getDevices();', { ONLY_BROKEN: '1' });
    expect(stderr).toContain(`opencl: Broken: ${REASON}`);
  });

  test('a child process is told of every driver in OCL_ICD_FILENAMES', () => {
    const body = `sycl.getDevices();
      require('node:child_process').execSync('echo $OCL_ICD_FILENAMES', { stdio: 'inherit' });`;
    expect(run(body, { OCL_ICD_FILENAMES: 'a.so:b.so' }).stdout).toBe('a.so:b.so\n');
  });
});
