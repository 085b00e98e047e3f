import { Project } from './support/project';

test('old programs are released, but not one that a graph holds', () => {
  using project = Project.linked();
  const { stdout, stderr } = project.script(
    `const mock = new (require('tsycl/mock').UrMock)({ execute: true });
     const q = new sycl.Queue();
     const out = new Int32Array(1);
     const adding = (k) => new Function('out', 'return () => { out[0] += ' + k + '; }')(out);
     const recording = new sycl.CommandGraph(q);
     recording.beginRecording(q);
     q.singleTask(adding(1e6));
     recording.endRecording();
     const graph = recording.finalize();
     for (let k = 1; k <= 700; k++) await q.singleTask(adding(k));
     for (let pass = 0; pass < 3; pass++) {
       gc();
       await require('node:timers/promises').setTimeout(20);
     }
     const released = mock.calls('programRelease').length;
     await q.graph(graph);
     await q.singleTask(adding(1));
     console.log(released, out[0], mock.leaks().length);`,
    { NODE_OPTIONS: '--expose-gc' },
  );
  expect({ stdout, stderr }).toEqual({
    stdout: `${700 - 512} ${1e6 + (700 * 701) / 2 + 1} 0\n`,
    stderr: '',
  });
});
