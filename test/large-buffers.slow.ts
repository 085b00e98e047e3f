import { describeEachBackend } from './support/devices';
import { Project } from './support/project';

describeEachBackend(({ backend, info }) => {
  const fits = (info.maxMemAllocSize ?? Infinity) > 2 ** 31 + 2 ** 22;
  const outcome = (works: string) => (fits ? works : 'is refused');
  const REFUSAL = /^memory_allocation .*\d{10}/;

  test.each([
    ['Int32Array', 2 ** 29 + 1024],
    ['Uint8Array', 2 ** 31 + 1024],
  ])(`a buffer of %s over 2 GiB ${outcome('works to its last element')}`, (type, length) => {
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
    expect(stdout).toMatch(fits ? /^false 0,3,2,1\n$/ : REFUSAL);
  });

  test.each([
    ['Int32Array', 2 ** 28],
    ['Uint8Array', 2 ** 30],
  ])(
    `a fill of over 2 GiB of %s ${outcome('reaches every part, and no further')}`,
    (type, inOneGiB) => {
      using project = Project.linked();
      const { stdout } = project.script(
        `const n = ${2 * inOneGiB + 4096};
       try {
         const q = new sycl.Queue({ profiling: true });
         const data = sycl.mallocDevice(${type}, n, q);
         await q.fill(data.subarray(0, 2), 2);
         await q.fill(data.subarray(n - 2), 1);
         const event = q.fill(data.subarray(1, n - 1), 7);
         await event;
         const found = [];
         for (const at of [0, ${inOneGiB - 1}, ${2 * inOneGiB - 1}, n - 2]) {
           const pair = new ${type}(2);
           await q.copy(data.subarray(at, at + 2), pair);
           found.push(...pair);
         }
         const { start, end } = event.profile();
         console.log(found.join(''), end > start);
       } catch (error) {
         console.log(error.code, error.message);
       }`,
        { TSYCL_DEVICE_SELECTOR: backend },
      );
      expect(stdout).toMatch(fits ? /^27777771 true\n$/ : REFUSAL);
    },
  );
});
