import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const INCLUDE = /^-I\s*"?(\S.*?)"?$/s;
const DEFINITION = /^-D\s*([^\s="]+)=([^"]*)$/;
const FURTHER_OPTION = /\s-[a-z]/i;

/**
 * Lends `use` the options as the one string that a driver takes, and splits at white space. Not every
 * driver honours quotes around a folder, so one with a space in its path is reached through a link.
 */
export function withOptionText(options: readonly string[], use: (text: string) => void): void {
  let links: string | undefined;
  const spell = (option: string, position: number): string => {
    const [, folder] = INCLUDE.exec(option) ?? [];
    if (folder && /\s/.test(folder) && existsSync(folder)) {
      const link = join((links ??= mkdtempSync(join(tmpdir(), 'tsycl-include-'))), `${position}`);
      symlinkSync(resolve(folder), link, 'junction');
      return `-I ${quoted(link)}`;
    }
    const [, name, value] = DEFINITION.exec(option) ?? [];
    return name && !FURTHER_OPTION.test(value) ? `-D${name}=${quoted(value.trim())}` : option;
  };
  try {
    use(withOperands(options).map(spell).join(' '));
  } finally {
    if (links) rmSync(links, { recursive: true });
  }
}

/** Joins a lone `-I` or `-D` to what follows it. */
function withOperands(options: readonly string[]): string[] {
  const joined: string[] = [];
  for (const option of options) {
    joined.push(/^-[ID]$/.test(joined.at(-1) ?? '') ? joined.pop() + option : option);
  }
  return joined;
}

function quoted(text: string): string {
  return /\s/.test(text) ? `"${text.replace(/\s/g, ' ')}"` : text;
}
