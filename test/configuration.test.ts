import { createContainer, Runtime, SERVICES } from '@tsycl/runtime';
import { Project } from './support/project';

const REPORT = `try { console.log(new sycl.Queue().device.backend); } catch (e) { console.log(e.code, e.message); }`;

function chosenWith(files: Record<string, string | Buffer>, env = {}, prelude = '') {
  using project = Project.linked(files);
  return project
    .script(prelude + REPORT, env)
    .stdout.replaceAll(project.path, '.')
    .trim();
}

function backendsFor(deviceSelector: string, adapters = ['reference', 'mock']) {
  const { discovery } = createContainer({ adapters, deviceSelector }).get(Runtime);
  return discovery.devices.map(({ backend }) => backend);
}

describe('config files', () => {
  test.each([
    [
      'tsycl.config.json',
      '\uFEFF{\r\n  // a comment\r\n  "deviceSelector": " Mock : * ",\r\n}\r\n',
    ],
    ['tsycl.config.js', "module.exports = { adapters: ['Mock'] };"],
    ['tsycl.config.jsonc', '{ /* a comment */ "adapters": ["mock"] }'],
    ['tsycl.config.mjs', "export default { adapters: ['mock'] };"],
    ['package.json', '{ "tsycl": { "deviceSelector": "mock" } }'],
  ])('%s swaps the adapter', (name, contents) => {
    expect(chosenWith({ [name]: contents })).toBe('mock');
  });

  test('the environment overrides the file, and configure() the environment', () => {
    const files = { 'tsycl.config.json': '{ "deviceSelector": "cuda:99" }' };
    const env = { TSYCL_DEVICE_SELECTOR: 'reference' };
    expect(chosenWith(files, env)).toBe('reference');
    expect(chosenWith(files, env, "sycl.configure({ deviceSelector: 'mock' });")).toBe('mock');
  });

  test.each([
    [
      '{ "deviceSelecter": "cpu" }',
      /tsycl.config.json: unknown key "deviceSelecter" \(the keys are .*deviceSelector/,
    ],
    ['{ "adapters": "cpu" }', /tsycl.config.json: "adapters": .*expected array/],
    [
      '{\n "cacheDir": "a"\n "adapters": [] }',
      /tsycl.config.json:3: not valid JSON: comma expected/,
    ],
    ['{ "cacheDir": "a", "cacheDir": "b" }', /the key "cacheDir" is given twice/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /save the file as UTF-8/],
    ['{ "cacheDir": "a\\u0000" }', /"cacheDir": has a NUL character/],
    ['{ "adapters": ["cdua"] }', /The adapter "cdua" did not load/],
  ])('a mistake is named: %#', (contents, message) => {
    expect(chosenWith({ 'tsycl.config.json': contents })).toMatch(message);
  });

  test('one in TypeScript is refused, and not passed over', () => {
    expect(chosenWith({ 'tsycl.config.ts': "export default { adapters: ['mock'] };" })).toMatch(
      /^invalid .*tsycl.config.ts: a config file cannot be TypeScript/,
    );
  });

  test('a third-party adapter loads by module name and runs kernels', () => {
    using project = Project.linked({
      'tsycl.config.json': '{ "adapters": ["./counting.js"] }',
      'counting.js': `
        const { loadAdapter } = require('tsycl/adapter');
        exports.createAdapter = (services) => {
          const inner = loadAdapter('reference', __dirname, services);
          return Object.assign(Object.create(inner), {
            backend: 'counting',
            enqueueKernelLaunch: (params) => (console.log('launch'), inner.enqueueKernelLaunch(params)),
          });
        };`,
    });
    const { stdout } = project.script(
      `const [q, out] = [new sycl.Queue(), new Int32Array(1)];
       await q.singleTask(() => { out[0] = 7; });
       console.log(q.device.backend, out[0]);`,
      { TSYCL_DEVICE_SELECTOR: 'counting:0' },
    );
    expect(stdout).toBe('launch\ncounting 7\n');
  });
});

describe('device selectors', () => {
  test.each([
    ['*:*', ['reference', 'mock']],
    ['mock', ['mock']],
    ['*:cpu', ['reference']],
    ['REFERENCE:1,0; mock:gpu', ['reference', 'mock']],
    ['!mock:0', ['reference']],
    ['*:*;!*:cpu', ['mock']],
  ])('%s selects %j', (selector, backends) => {
    expect(backendsFor(selector)).toEqual(backends);
  });

  test.each([
    ['reference:', /"" is not \*, cpu, gpu/],
    ['reference:0.1', /sub-device/],
    ['cdua;reference', /no adapter is named "cdua"/],
    ['reference:1', /No device matches "reference:1".*\n.*reference:0 JavaScript/],
    ['cpu', /cpu: not in the "adapters" setting/],
  ])('%s is an error', (selector, message) => {
    expect(() => backendsFor(selector)).toThrow(message);
  });

  test('a missing driver is named, with no fall-back', () => {
    const env = { TSYCL_DEVICE_SELECTOR: 'cuda', CUDA_VISIBLE_DEVICES: '' };
    expect(chosenWith({}, env)).toMatch(
      /^runtime No device matches "cuda".*\n {2}cuda: .*(driver|no CUDA)/,
    );
  });

  test('the mock never wins by default', () => {
    const { chooser } = createContainer({
      adapters: ['mock', 'reference'],
      deviceSelector: '*',
    }).get(Runtime);
    expect(chooser.choose().backend).toBe('reference');
  });
});

test('a service can be replaced in a container of its own', () => {
  const container = createContainer({});
  container
    .rebindSync(SERVICES.config)
    .toConstantValue({ adapters: { names: ['mock'], directory: '.' }, cacheDir: '.', layers: [] });
  expect(container.get(Runtime).chooser.choose().backend).toBe('mock');
});
