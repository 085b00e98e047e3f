/** Completes generated WGSL with what only a launch knows. docs/adapters.md has the convention. */
import { VALUE_SIZES, type Size3 } from '@tsycl/ur';
import { ACCESSES, type Access, type GeneratedKernel } from '../reflection';
import { roundUp } from './memory';

/** `first`, `rowLength`, `groups` and `zero`. */
const FIXED_BYTES = 32;

export function isAccess(parameter: string): parameter is Access {
  return (ACCESSES as readonly string[]).includes(parameter);
}

/** Where each argument lies in `launch`. An array's is its offset in bytes. */
export function launchLayout({ parameters }: GeneratedKernel): { offsets: number[]; size: number } {
  let end = FIXED_BYTES;
  const offsets = parameters.map((parameter) => {
    const size = isAccess(parameter) ? 4 : VALUE_SIZES[parameter];
    end = roundUp(end, size) + size;
    return end - size;
  });
  return { offsets, size: roundUp(end, 16) };
}

/**
 * `slots` has the binding of each parameter that is an array, and `accesses` the use of each
 * binding. WebGPU forbids binding a written buffer twice, so arrays in one buffer share a binding.
 */
export function link(
  { source, parameters }: GeneratedKernel,
  slots: readonly (number | undefined)[],
  accesses: readonly Access[],
  localSize: Size3,
): string {
  const fields = parameters.map((parameter, k) => {
    const type = isAccess(parameter) ? 'u32' : VALUE_SIZES[parameter] === 8 ? 'vec2u' : parameter;
    return `a${k}: ${type}`;
  });
  const bindings = accesses.map((access, slot) => {
    const mode = access === 'read' ? 'read' : 'read_write';
    const word = access === 'atomic' ? 'atomic<u32>' : 'u32';
    return `@group(0) @binding(${slot + 1}) var<storage, ${mode}> words${slot}: array<${word}>;`;
  });
  const accessors = slots.flatMap((slot, k) => {
    if (slot === undefined) return [];
    const cell = `words${slot}[at]`;
    const [load, store] =
      accesses[slot] === 'atomic'
        ? [`atomicLoad(&${cell})`, `atomicStore(&${cell}, word)`]
        : [cell, `${cell} = word`];
    return [
      `fn load${k}(at: u32) -> u32 { return ${load}; }`,
      parameters[k] === 'read' ? '' : `fn store${k}(at: u32, word: u32) { ${store}; }`,
    ];
  });
  return [
    source.replace(/\bmemory(\d+)\b/g, (_, k) => `words${slots[k]}`),
    `const GROUP_SIZE = vec3u(${localSize});`,
    `struct Launch { first: vec3u, rowLength: u32, groups: vec3u, zero: u32, ${fields.join(', ')} }`,
    '@group(0) @binding(0) var<uniform> launch: Launch;',
    'fn groupId(id: vec3u) -> vec3u {',
    '  return launch.first + vec3u(id.x + id.y * launch.rowLength, select(0u, id.y, launch.rowLength == 0u), id.z);',
    '}',
    ...bindings,
    ...accessors,
  ].join('\n');
}

export interface Dispatch {
  readonly first: Size3;
  readonly counts: Size3;
  /** If not 0, the dispatch's rows are one long row of groups, cut at this length. */
  readonly rowLength: number;
}

/** Covers a grid with dispatches that have at most `limit` groups on each axis. */
export function dispatchesFor([x, y, z]: Size3, limit: number): Dispatch[] {
  if (x > limit && y === 1 && z === 1) {
    const rows = Math.floor(x / limit);
    const folded: Dispatch = { first: [0, 0, 0], counts: [limit, rows, 1], rowLength: limit };
    return [folded, { first: [rows * limit, 0, 0], counts: [x % limit, 1, 1], rowLength: 0 }];
  }
  const dispatches: Dispatch[] = [];
  for (let k = 0; k < z; k += limit) {
    for (let j = 0; j < y; j += limit) {
      for (let i = 0; i < x; i += limit) {
        const counts = [x - i, y - j, z - k].map((left) => Math.min(left, limit)) as Size3;
        dispatches.push({ first: [i, j, k], counts, rowLength: 0 });
      }
    }
  }
  return dispatches;
}
