const js = require('@eslint/js');
const typescript = require('typescript-eslint');

/** The packages that each may import. A command flows frontend -> runtime -> ur -> adapter. */
const LAYERS = {
  'packages/ur': [],
  'packages/compiler': [],
  'packages/runtime': ['ur', 'compiler'],
  'packages/sycl': ['ur', 'compiler', 'runtime'],
  'packages/conformance': ['sycl', 'runtime'],
  'packages/hsa': ['ur', 'compiler', 'runtime', 'sycl'],
  'packages/omp': ['compiler', 'runtime', 'sycl', 'hsa'],
  'packages/algorithms': ['compiler', 'runtime', 'sycl'],
  'packages/distributed': ['compiler', 'runtime', 'sycl'],
  'packages/mpi': ['ur', 'compiler', 'runtime', 'sycl', 'distributed'],
  'packages/cli': ['ur', 'runtime', 'sycl', 'mock'],
  'adapters/*': ['ur'],
  mocks: ['ur', 'adapter-reference'],
};

const NODE_GLOBALS = [
  'require',
  'module',
  'exports',
  'process',
  'console',
  '__dirname',
  '__filename',
];

module.exports = typescript.config(
  { ignores: ['**/dist', 'coverage', '.gpu'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    rules: {
      '@typescript-eslint/no-require-imports': 'off',
      '@typescript-eslint/no-unused-vars': [
        'error',
        { argsIgnorePattern: '^_', ignoreUsingDeclarations: true },
      ],
    },
  },
  {
    files: ['**/*.js', '**/*.mjs'],
    languageOptions: {
      globals: Object.fromEntries(NODE_GLOBALS.map((name) => [name, 'readonly'])),
    },
  },
  Object.entries(LAYERS).map(([folder, allowed]) => ({
    files: [`${folder}/src/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              group: [
                'tsycl',
                'tsycl/*',
                '@tsycl/*',
                '**/src/*',
                '**/dist/*',
                ...allowed.flatMap((name) => [`!@tsycl/${name}`, `!@tsycl/${name}/*`]),
              ],
              message: `${folder} may import only: ${allowed.join(', ') || 'itself'}.`,
            },
          ],
        },
      ],
    },
  })),
);
