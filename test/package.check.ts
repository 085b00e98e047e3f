// Installs the package as users do, which needs the registry and a few minutes: `npm run test:package`.
import { pathToFileURL } from 'node:url';
import { devDependencies } from '../package.json';
import { Project, ROOT } from './support/project';

const TOOLS = ['typescript', 'ts-node', 'tsx', 'jest', 'ts-jest', '@types/jest', '@types/node'];

const program = (imports: string, report: string) => `${imports}
async function main() {
  const n = 3, alpha = 2;
  const a = Float32Array.of(1, 2, 3), b = Float32Array.of(10, 20, 30), c = new Float32Array(n);
  const q = new sycl.Queue();
  await q.parallelFor(n, (i) => { c[i] = a[i] + alpha * b[i]; });
  return c.join();
}
${report}
`;

const [IMPORT, REQUIRE] = ["import * as sycl from 'tsycl';", "const sycl = require('tsycl');"];
const PRINT = 'main().then(console.log);';
const EXPECT = "test('runs', async () => expect(await main()).toBe('21,42,63'));";

const FILES = {
  'package.json': '{ "name": "user", "private": true }',
  'tsconfig.json':
    '{ "compilerOptions": { "strict": true, "target": "es2022", "module": "commonjs", "esModuleInterop": true } }',
  'main.cjs': program(REQUIRE, PRINT),
  'main.mjs': program(IMPORT, PRINT),
  'main.ts': program(IMPORT, PRINT),
  'plain.js': program(REQUIRE, 'exports.main = main;'),
  'typed.ts': program(IMPORT, 'export { main };'),
  'plain.test.js': `const { main } = require('./plain');\n${EXPECT}`,
  'typed.test.ts': `import { main } from './typed';\n${EXPECT}`,
  'entries.ts': `
    import * as sycl from 'tsycl';
    import { UrError } from 'tsycl/adapter';
    import { conformance } from 'tsycl/conformance';
    import { UrMock } from 'tsycl/mock';
    using mock = new UrMock();
    // @ts-expect-error A range of two dimensions gives a tuple.
    new sycl.Queue().parallelFor([2, 2], (_: number) => {});
    console.log(mock.calls('enqueueKernelLaunch').length, typeof UrError, typeof conformance);`,
};

function succeed(project: Project, command: string[], env = {}) {
  const result = project.run(command[0], command.slice(1), env);
  if (result.status !== 0)
    throw new Error(`${command.join(' ')}\n${result.error ?? ''}${result.stdout}${result.stderr}`);
  return result;
}

const SOURCES = {
  'npm pack': (project: Project) => {
    const { stdout } = succeed(project, ['npm', 'pack', '--silent', ROOT]);
    return `./${stdout.trim().split('\n').at(-1)}`;
  },
  'a git URL': () => `git+${pathToFileURL(ROOT)}`,
};

describe.each(Object.keys(SOURCES))('installed from %s', (source) => {
  let project: Project;
  beforeAll(() => {
    project = new Project().write(FILES);
    const tools = TOOLS.map((name) => `${name}@${devDependencies[name]}`);
    succeed(project, ['npm', 'install', '--prefer-offline', SOURCES[source](project), ...tools]);
  }, 600_000);
  afterAll(() => project[Symbol.dispose]());

  test.each(['node main.cjs', 'node main.mjs', 'npx ts-node main.ts', 'npx tsx main.ts'])(
    '%s',
    (command) => {
      expect(succeed(project, command.split(' ')).stdout).toBe('21,42,63\n');
    },
  );

  test.each(['plain.test.js', '--preset ts-jest typed.test.ts'])('jest --coverage %s', (args) => {
    const { stdout } = succeed(project, ['npx', 'jest', '--coverage', ...args.split(' ')]);
    expect(stdout).toMatch(/(plain.js|typed.ts) +\|/);
  });

  test('every entry point loads, and its types check', () => {
    succeed(project, ['npx', 'tsc', '--noEmit']);
    expect(succeed(project, ['npx', 'ts-node', 'entries.ts']).stdout).toBe('1 function function\n');
  });

  test('tsycl init makes a starter that runs, passes its test and type-checks', () => {
    succeed(project, ['npx', 'tsycl', 'init', 'starter']);
    const inStarter = (script: string): string =>
      succeed(project, ['npm', '--prefix', 'starter', 'run', script]).stdout;
    expect(inStarter('start')).toContain('y = 1, 3, 5, 7');
    expect(inStarter('test')).toMatch(/pass 1\b/);
    inStarter('typecheck');
  }, 300_000);

  test('with no C compiler and no GPU it runs on reference, and says so once', () => {
    const env = { PATH: '', CC: '', CUDA_VISIBLE_DEVICES: '', OCL_ICD_VENDORS: project.path };
    const { stdout, stderr } = succeed(project, [process.execPath, 'main.cjs'], env);
    expect(stdout).toBe('21,42,63\n');
    expect(stderr.match(/reference device, which is slow/g)).toHaveLength(1);
  });
});
