import { describeEachBackend } from './support/devices';
import { Project } from './support/project';

describeEachBackend(({ backend }) => {
  test.each([
    ['Int32Array', 2 ** 29 + 1024],
    ['Uint8Array', 2 ** 31 + 1024],
  ])('a buffer of %s over 2 GiB works to its last element, or is refused', (type, length) => {
    using project = Project.linked();
    const { stdout } = project.script(
      `const n = ${length};
       try {
         const data = new sycl.Buffer(${type}, n);
         const [head, tail] = [0, n - 1024].map((offset) => data.subBuffer(offset, 1024));
         await new sycl.Queue().parallelFor(3, (i) => { data[n - 1 - i] = i + 1; });
         console.log((await head.read()).some(Boolean), (await tail.read()).slice(-4).join());
       } catch (error) {
         console.log(error.code, error.message);
       }`,
      { TSYCL_DEVICE_SELECTOR: backend },
    );
    expect(stdout).toMatch(/^false 0,3,2,1\n$|^memory_allocation .*\d{10}/);
  });
});
