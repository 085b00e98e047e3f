import { readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import * as sycl from 'tsycl';
import { describeEachBackend } from '../../test/support/devices';
import { Project } from '../../test/support/project';
import { blackScholes } from '../black-scholes';
import { conjugateGradient } from '../conjugate-gradient';
import { heat } from '../heat';
import { histogram } from '../histogram';
import { filterPng } from '../image-filter';
import { matrixProduct } from '../matrix-product';
import { monteCarlo } from '../monte-carlo';
import { nBody } from '../n-body';
import { pathTracer } from '../path-tracer';
import { checkClose } from '../support';

test.each([1.2, NaN, undefined])("the examples' check rejects %p for 1", (value) => {
  expect(() => checkClose('Value', [value as number], [1], 0.1)).toThrow('not within 0.1 of 1');
});

describeEachBackend((device) => {
  test.each<[string, (q: sycl.Queue) => Promise<string>]>([
    ['50 bodies', (q) => nBody(q, 50, 4)],
    ['1000 options', (q) => blackScholes(q, 1000)],
    ['30 × 30 plate', (q) => heat(q, 30, 9)],
    ['20001 bytes', (q) => histogram(q, 20_001)],
    ['37 × 37 matrices', (q) => matrixProduct(q, 37)],
    ['20000 points', (q) => monteCarlo(q, 200)],
  ])('the example with %s passes its own check', async (size, example) => {
    expect(await example(new sycl.Queue({ device }))).toContain(size);
  });

  const hasF64 = device.has('fp64');
  test(`conjugate gradients ${hasF64 ? 'converge' : 'are refused without fp64'}`, async () => {
    const outcome = await conjugateGradient(new sycl.Queue({ device }), 12).catch(String);
    expect(outcome).toMatch(hasF64 ? /^144 unknowns/ : /lacks the fp64 aspect/);
  });

  // Its own tests run it on the default device.
  if (!hasF64)
    test('the image filter agrees with plain JavaScript in f32', async () => {
      using project = new Project();
      const picture = new PNG({ width: 33, height: 9 });
      picture.data.forEach((_, at) => (picture.data[at] = (at * at) >> 5));
      project.write({ 'in.png': PNG.sync.write(picture) });
      const log = jest.spyOn(console, 'log').mockImplementation(() => {});
      const q = new sycl.Queue({ device, precision: 'f32' });
      await filterPng(q, project.file('in.png'), project.file('out.png'));
      expect(log).toHaveBeenCalledWith(expect.stringContaining('agrees with plain JavaScript'));
      log.mockRestore();
    });

  test('the path tracer draws a red sphere left of a blue one', async () => {
    using project = new Project();
    const path = project.file('spheres.png');
    await pathTracer(new sycl.Queue({ device }), path, 18, 8);
    const { data, width } = PNG.sync.read(readFileSync(path));
    const redMinusBlue = (x: number): number =>
      data[(9 * width + x) * 4] - data[(9 * width + x) * 4 + 2];
    expect(redMinusBlue(6)).toBeGreaterThan(40);
    expect(redMinusBlue(25)).toBeLessThan(-40);
  });
});
