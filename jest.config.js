// Tests run against the built packages, as users get them. `npm test` builds first.
module.exports = {
  testMatch: ['**/test/**/*.test.ts'],
  transform: { '\\.ts$': ['ts-jest', { diagnostics: false, tsconfig: 'tsconfig.base.json' }] },
  moduleNameMapper: {
    '^tsycl$': '<rootDir>/entry/dist',
    '^tsycl/(.*)$': '<rootDir>/entry/dist/$1',
  },
  globalSetup: './test/support/global-setup.js',
  // A lookup of a global in jest's sandbox is slow enough to triple the compiler's time.
  sandboxInjectedGlobals: ['Math', 'Number', 'Object', 'Array', 'Map', 'Set', 'Infinity'],
  maxWorkers: '100%',
  testTimeout: 60_000,
};
