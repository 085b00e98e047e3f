// Joins inversify into one file. Its CommonJS build has over 200, and loading them takes a third of
// the time to a program's first result. Its joined build is an ES module, which jest cannot require.
const { readdirSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { buildSync } = require('esbuild');

const ROOT = join(__dirname, '..');
const TARGET = join(ROOT, 'packages/runtime/dist/container.js');

const { outputFiles, metafile } = buildSync({
  absWorkingDir: ROOT,
  entryPoints: ['packages/runtime/src/container.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  metafile: true,
  write: false,
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const notices = [...new Set(folders)].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => /^(licen[cs]e|copyright|notice)/i.test(name))
    .map((name) => `${folder}/${name}:\n\n${readFileSync(join(ROOT, folder, name), 'utf8')}`),
);

const comment = notices
  .flatMap((notice) => notice.split(/\r?\n/))
  .map((line) => `// ${line}\n`)
  .join('');

// A program that is starting may be reading the file.
const temporary = `${TARGET}.${process.pid}`;
writeFileSync(temporary, outputFiles[0].text + comment);
renameSync(temporary, TARGET);
