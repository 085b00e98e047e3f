// Makes a fresh clone ready to run: installs the dependencies if they are missing or stale, and builds.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');

function npm(command) {
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

function isInstalled() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(record)) return false;
  const [wanted, present] = ['package-lock.json', record].map(
    (path) => JSON.parse(readFileSync(path, 'utf8')).packages,
  );
  return Object.entries(wanted).every(
    ([path, { version, optional }]) =>
      !path.includes('node_modules') ||
      optional ||
      (path in present && present[path].version === version),
  );
}

if (!isInstalled()) npm('ci --ignore-scripts --include=dev');
npm('run --silent build');
