import type { ArrayVariable, FaultSite, Variable } from './ir/nodes';

export type ImageFormat = 'cuda' | 'opencl' | 'wgsl' | 'c' | 'javascript';

/** What the compiler needs to know of a device. */
export interface Target {
  readonly format: ImageFormat;
  readonly computeUnits: number;
  readonly localMemoryBytes: number;
  readonly hasF64: boolean;
  readonly hasAtomic64: boolean;
  readonly hasNativeSubGroups: boolean;
  /** Its OpenCL C compiler gets code wrong around a barrier that a whole group may skip. */
  readonly mishandlesSkippedBarriers?: boolean;
  /** Where the device fixes it. */
  readonly subGroupSize?: number;
  readonly maxWorkGroupSize: number;
  /** The fastest dimension first. */
  readonly maxWorkItemSizes: readonly [number, number, number];
}

/** Whether an array that the kernel writes overlaps another of its arrays. */
export type Aliasing = 'none' | 'sameType' | 'mixedTypes';

/** One argument of a generated kernel. */
export type Parameter =
  | { readonly kind: 'array'; readonly array: ArrayVariable; readonly written: boolean }
  | { readonly kind: 'input'; readonly variable: Variable }
  /** A zeroed fault record that the host can read. */
  | { readonly kind: 'faultRecord' }
  /** A u32 that differs from launch to launch, and is not 0. */
  | { readonly kind: 'launchNumber' }
  /** An i32: the length of each `partials` array. */
  | { readonly kind: 'partialCount' };

/** Sizes in work-items, the fastest dimension first. */
export interface Geometry {
  readonly globalSize: [number, number, number];
  readonly localSize: [number, number, number];
}

/** A geometry as plain data, for a kernel that is saved. */
export type Layout =
  /** The global size is the range. */
  | { readonly kind: 'exact'; readonly localSize: Geometry['localSize'] }
  /**
   * One row of groups: enough of them for the range's items, but at most `maxGroups`. The code for a
   * plain range then takes several items a thread, and that for an ND-range cannot.
   */
  | {
      readonly kind: 'linear';
      readonly localSize: Geometry['localSize'];
      readonly itemsPerGroup: number;
      readonly maxGroups: number;
    }
  /** Groups of one, which divide the range between them: at most `groupsPerUnit` a compute unit. */
  | { readonly kind: 'shares'; readonly itemsPerGroup: number; readonly groupsPerUnit: number };

/** Generated source, and how to launch it. */
export interface Image {
  readonly source: string;
  readonly entry: string;
  readonly parameters: readonly Parameter[];
  /** A fault record names one of these by its position. */
  readonly sites: readonly FaultSite[];
  /** For a range with no zero in it. */
  geometry(range: readonly number[]): Geometry & { readonly partialCount: number };
  /** Serves in place of `geometry`, where a layout can. Its blocks do not shrink for few items. */
  readonly layout?: Layout;
  /** With reductions: a second kernel, with the same arguments, that merges the partial results. */
  readonly finish?: Geometry & { readonly entry: string };
}
