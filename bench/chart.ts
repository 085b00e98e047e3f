// ts-node bench/chart.ts FILE.json… > docs/performance.svg draws the rows that have a target ratio.
import { readFileSync } from 'node:fs';
import { speedRatio, type Row } from './group';

const [LABELS, BARS, MARGIN, LINE] = [470, 360, 50, 18];
const LARGEST_RATIO = 2;

type Result = Row & { backend: string; peer: { name: string }; target: { ratio: number } };

const xOf = (ratio: number): number =>
  Math.round(LABELS + (Math.min(ratio, LARGEST_RATIO) / LARGEST_RATIO) * BARS);

function bar(result: Result, y: number): string[] {
  const { backend, name, peer, target } = result;
  const ratio = speedRatio(result)!;
  const colour = ratio >= target.ratio ? '#2a7ab0' : '#d9822b';
  return [
    `<text x="${LABELS - 8}" y="${y + 11}" text-anchor="end">${backend}: ${name}, against ${peer.name}</text>`,
    `<rect x="${LABELS}" y="${y}" width="${xOf(ratio) - LABELS}" height="13" fill="${colour}"/>`,
    `<rect x="${xOf(target.ratio) - 1}" y="${y - 1}" width="2" height="15"/>`,
    `<text x="${LABELS + BARS + 8}" y="${y + 11}">${ratio.toFixed(2)}</text>`,
  ];
}

const results = process.argv
  .slice(2)
  .flatMap((file) => JSON.parse(readFileSync(file, 'utf8')) as Row[])
  .filter((row): row is Result => !!row.peer && !!row.target && 'ratio' in row.target);
const [width, height] = [LABELS + BARS + MARGIN, (results.length + 2) * LINE];
const lines = [
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
  `<rect width="${width}" height="${height}" fill="white"/>`,
  `<text x="${xOf(1)}" y="13" text-anchor="middle">as fast as the peer</text>`,
  ...results.flatMap((result, k) => bar(result, (k + 1.25) * LINE)),
  `<path d="M${xOf(1)} ${LINE}V${height}" stroke="grey" stroke-dasharray="3"/>`,
  '</svg>',
];
console.log(lines.join('\n'));
