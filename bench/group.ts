import type * as sycl from 'tsycl';

/** Some rows of the table. Each file in bench/groups exports one as `group`, and gives it its name. */
export interface Group {
  /** It is measured once on each selected device of these backends. */
  readonly backends: readonly string[];
  /** Times both sides, and throws if either gives a wrong result. */
  measure(device: sycl.Device): Promise<Row[]>;
}

export interface Row {
  readonly name: string;
  /** A rate ends in `/s`, and more of it is better. Of any other unit, less is better. */
  readonly unit: string;
  readonly tsycl: number;
  /** What tsycl is compared with, in the same unit. */
  readonly peer?: { readonly name: string; readonly value: number };
  /** The least speed ratio against the peer, or the most that tsycl's own figure may be. */
  readonly target?: { readonly ratio: number } | { readonly atMost: number };
}

/** How many times as fast as its peer tsycl is. */
export function speedRatio({ unit, tsycl, peer }: Row): number | undefined {
  if (!peer) return undefined;
  return unit.endsWith('/s') ? tsycl / peer.value : peer.value / tsycl;
}

export function meetsTarget(row: Row): boolean | undefined {
  const { target } = row;
  if (!target) return undefined;
  return 'ratio' in target ? (speedRatio(row) ?? 0) >= target.ratio : row.tsycl <= target.atMost;
}
