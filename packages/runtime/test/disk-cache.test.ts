import * as fs from 'node:fs';
import { DiskCache } from '@tsycl/runtime';
import { Project } from '../../../test/support/project';

const binary = Buffer.from('machine code');
const entries = (project: Project) =>
  fs.readdirSync(project.file('kernels')).map((name) => project.file(`kernels/${name}`));

test('an entry comes back under its own key only, and is private', () => {
  using project = new Project();
  new DiskCache(project.path).put('key', binary);
  const cache = new DiskCache(project.path);
  expect(cache.get('key')).toEqual(binary);
  expect(cache.get('other')).toBeUndefined();
  const modes = [project.file('kernels'), ...entries(project)].map(
    (path) => fs.statSync(path).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600]);
});

test.each([
  ['is cut short', (entry: string) => fs.truncateSync(entry, 36)],
  ['others can write', (entry: string) => fs.chmodSync(entry, 0o666)],
  [
    'is in a folder that others can write',
    (entry: string) => fs.chmodSync(entry.replace(/[^/]+$/, ''), 0o777),
  ],
])('an entry that %s is a miss', (_, spoil) => {
  using project = new Project();
  const cache = new DiskCache(project.path);
  cache.put('key', binary);
  spoil(entries(project)[0]);
  expect(cache.get('key')).toBeUndefined();
});

test('past its size it drops the least recently used entries, and no other files', () => {
  using project = new Project();
  const cache = new DiskCache(project.path, { bytes: 2 * (32 + binary.length), entries: 100 });
  cache.put('used', binary);
  cache.put('unused', binary);
  for (const entry of entries(project)) fs.utimesSync(entry, 1, 1);
  project.write({ 'kernels/notes.txt': 'x'.repeat(1000) });
  cache.get('used');
  cache.put('new', binary);
  expect(['used', 'unused', 'new'].map((key) => cache.get(key) !== undefined)).toEqual([
    true,
    false,
    true,
  ]);
  expect(fs.existsSync(project.file('kernels/notes.txt'))).toBe(true);
});

test('a folder that cannot be made only costs the entry', () => {
  using project = new Project().write({ file: '' });
  const cache = new DiskCache(project.file('file'));
  cache.put('key', binary);
  expect(cache.get('key')).toBeUndefined();
});
