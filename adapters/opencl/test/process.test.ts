import { describeBackend } from '../../../test/support/devices';
import { Project } from '../../../test/support/project';

const ON_OPENCL = { TSYCL_DEVICE_SELECTOR: 'opencl' };
const LAUNCH = `
  const [q, data] = [new sycl.Queue(), new Int32Array(1)];
  const launch = () => q.singleTask(() => void (data[0] = 7));`;

function run(body: string, env: Record<string, string>) {
  using project = Project.linked();
  return project.script(body, env);
}

test('with no platform the adapter is quiet, and says why when it is asked for', () => {
  using empty = new Project();
  const env = { OCL_ICD_VENDORS: empty.path, OCL_ICD_FILENAMES: '' };
  const body = `sycl.configure({ adapters: ['opencl', 'reference'] });
    console.log(sycl.getDevices().map(({ backend }) => backend).join());
    sycl.configure({ deviceSelector: 'opencl' });
    try { sycl.getDevices(); } catch (error) { console.log(error.message); }`;
  const { stdout, stderr } = run(body, env);
  expect(stdout).toMatch(/^reference\n.*\n {2}opencl: .*install your device's OpenCL driver/);
  expect(stderr).toBe('');
});

describeBackend('opencl', (device) => {
  describeBackend(
    device.has('gpu') && /NVIDIA/.test(device.info.vendor) ? 'cuda' : 'cpu',
    (native) => {
      test('the adapter made for the same hardware is the default', () => {
        const env = { TSYCL_DEVICE_SELECTOR: `opencl:${native.info.type};${native.backend}` };
        expect(run('console.log(new sycl.Queue().device.backend);', env).stdout).toBe(
          `${native.backend}\n`,
        );
      });
    },
  );

  test('signal listeners outlive a build, and the program ends by itself', () => {
    const body = `process.on('SIGINT', () => console.log('heard'));${LAUNCH}
      await launch();
      process.kill(process.pid, 'SIGINT');
      await new Promise((resolve) => setTimeout(resolve, 200));
      console.log(data[0]);`;
    expect(run(body, ON_OPENCL)).toMatchObject({ stdout: 'heard\n7\n', stderr: '', status: 0 });
  });

  test('a program may exit while a command is pending', () => {
    const body = `${LAUNCH}
      q.parallelFor(sycl.ndRange(6, 3), (item) => item.barrier());
      launch();
      process.exit(3);`;
    expect(run(body, ON_OPENCL)).toMatchObject({ stderr: '', status: 3 });
  });

  test('OpenCL C may divide by zero', () => {
    const body = `const [q, data] = [new sycl.Queue(), Int32Array.of(0, 5, 0)];
      const source = 'kernel void divide(global int *p) { p[1] /= p[0]; p[2] = 9; }';
      const bundle = sycl.build(sycl.createKernelBundleFromSource(q.context, 'opencl', source));
      await q.parallelFor(1, bundle.getKernel('divide').with(data));
      console.log(data[2]);`;
    expect(run(body, ON_OPENCL)).toMatchObject({ stdout: '9\n', status: 0 });
  });
});
