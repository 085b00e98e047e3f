import { readFileSync } from 'node:fs';
import { join } from 'node:path';

type Table = Record<string, string>;

/** A package.json. */
export interface Manifest {
  version?: string;
  private?: boolean;
  scripts?: Table;
  dependencies?: Table;
  devDependencies?: Table;
}

export function readManifest(folder: string): Manifest {
  const path = join(folder, 'package.json');
  const text = readFileSync(path, 'utf8');
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  }
}
