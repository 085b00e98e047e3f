import { spawnSync } from 'node:child_process';
import { ROOT } from './support/project';

test('api/ matches the built package, and every export has a doc comment', () => {
  const args = ['--import', 'tsx', 'scripts/api/main.ts', '--check'];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});
