import { readdirSync } from 'node:fs';
import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';
import { Project } from '../../../test/support/project';

describeBackend('opencl', (device) => {
  const q = new sycl.Queue({ device });
  const build = (source: string, options: string[] = []) =>
    sycl.build(sycl.createKernelBundleFromSource(q.context, 'opencl', source), { options });

  async function valueWith(options: string[], prelude = '') {
    const bundle = build(`${prelude}\nkernel void get(global int *p) { *p = VALUE; }`, options);
    const out = new Int32Array(1);
    await q.singleTask(bundle.getKernel('get').with(out));
    return out[0];
  }

  test('an include folder may have spaces in its path', async () => {
    using project = new Project().write({ 'my headers/value.h': '#define VALUE 5' });
    const folder = project.file('my headers');
    for (const options of [[`-I${folder}`], ['-I', folder], [`-I "${folder}"`]]) {
      expect(await valueWith(options, '#include "value.h"')).toBe(5);
    }
    expect(readdirSync(folder)).toEqual(['value.h']);
  });

  test.each([[['-DVALUE=2 + 3']], [['-D', 'VALUE=2\t+3']], [['-DFIVE=5 -DVALUE=FIVE']]])(
    'the options %j define a macro',
    async (options) => expect(await valueWith(options)).toBe(5),
  );

  test('a saved kernel may be named as generated ones are', async () => {
    using project = new Project();
    build('kernel void tsycl_set(global int *p, int x) { *p = x; }').save(project.file('saved'));
    const loaded = sycl.loadKernelBundle(q.context, project.file('saved'));
    const out = new Int32Array(1);
    await q.singleTask(loaded.getKernel('tsycl_set').with(out, 7));
    expect(out[0]).toBe(7);
  });
});
