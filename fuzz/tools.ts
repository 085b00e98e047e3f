/** The build tools that a kernel's source may pass through. Each is loaded only when it is used. */
export const TOOLS: Record<string, (source: string) => string> = {
  tsc(source) {
    const ts: typeof import('typescript') = require('typescript');
    const compilerOptions = { target: ts.ScriptTarget.ES2020, module: ts.ModuleKind.CommonJS };
    return ts.transpileModule(source, { compilerOptions }).outputText;
  },
  swc: (source) =>
    require('@swc/core').transformSync(source, {
      jsc: { parser: { syntax: 'typescript' }, target: 'es2020' },
      module: { type: 'commonjs' },
      swcrc: false,
    }).code,
  esbuild: (source) =>
    require('esbuild').transformSync(source, { loader: 'ts', format: 'cjs', minify: true }).code,
  terser: (source) => require('terser').minify_sync(TOOLS.tsc(source), { toplevel: true }).code,
  istanbul: (source) =>
    require('istanbul-lib-instrument')
      .createInstrumenter({ coverageVariable: 'fuzzCoverage' })
      .instrumentSync(TOOLS.tsc(source), 'kernel.js'),
};
