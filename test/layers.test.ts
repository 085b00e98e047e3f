import { Project } from './support/project';

test('tracing prints each call on one line, and leak checking reports at exit', () => {
  using project = Project.linked();
  const { stderr, status } = project.script(`
    sycl.configure({ deviceSelector: 'mock', layers: ['tracing', 'leakChecking', 'validation'] });
    const q = new sycl.Queue();
    globalThis.kept = sycl.mallocDevice(Uint8Array, 1024, q);
    await q.singleTask(() => {});`);
  const lines = stderr.split('\n');
  expect(lines).toContain(
    'tsycl: mock.memBufferCreate({context: context#1, device: device#1, size: 1024}) -> memory#1',
  );
  const beforeExit = lines.slice(0, lines.indexOf('tsycl: mock.eventRelease({event: event#1})'));
  expect(beforeExit.filter((line) => !line.startsWith('tsycl: mock.'))).toEqual([]);
  expect(lines).toContain('  memory#1, from memBufferCreate, 1024 bytes');
  expect(status).toBe(1);
});
