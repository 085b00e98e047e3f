/** Text for a terminal. */

/** Columns from `firstNumeric` on are aligned to the right. */
export function table(rows: readonly (readonly string[])[], firstNumeric = Infinity): string {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach((cell, k) => (widths[k] = Math.max(widths[k] ?? 0, cell.length)));
  const pad = (cell: string, k: number): string =>
    k < firstNumeric ? cell.padEnd(widths[k]) : cell.padStart(widths[k]);
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Names come from users' programs, and must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

export function bytes(count: number): string {
  return scaled(count, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);
}

export function duration(microseconds: number): string {
  return scaled(microseconds, 1000, ['µs', 'ms', 's']);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

function scaled(value: number, step: number, units: readonly string[]): string {
  if (value >= step && units.length > 1) return scaled(value / step, step, units.slice(1));
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[0]}`;
}
