/** OpenMP's `omp_ipr_` numbers. */
export enum InteropProperty {
  FrId = -1,
  FrName = -2,
  Vendor = -3,
  VendorName = -4,
  DeviceNum = -5,
  Platform = -6,
  Device = -7,
  DeviceContext = -8,
  Targetsync = -9,
}

/** OpenMP's `omp_irc_` numbers. A `Type` code names the type that the property really has. */
export enum InteropCode {
  NoValue = 1,
  Success = 0,
  Empty = -1,
  OutOfRange = -2,
  TypeInt = -3,
  TypePtr = -4,
  TypeStr = -5,
  Other = -6,
}

/** OpenMP's `omp_ifr_` numbers, by the names of the foreign runtimes. */
export const FOREIGN_RUNTIMES = Object.freeze({
  cuda: 1,
  cuda_driver: 2,
  opencl: 3,
  sycl: 4,
  hip: 5,
  level_zero: 6,
  hsa: 7,
});

/** The name of a runtime that `preferType` can ask for. */
export type ForeignRuntime = keyof typeof FOREIGN_RUNTIMES;

/** OpenMP's numbers and names for vendors, and how their devices spell them. */
const VENDORS = [
  [1, 'amd', /\bamd\b|advanced micro/i],
  [2, 'arm', /\barm\b/i],
  [8, 'intel', /intel/i],
  [11, 'nvidia', /nvidia/i],
] as const;

export function vendorCalled(text: string): { id: number; name: string } {
  const [id, name] = VENDORS.find(([, , pattern]) => pattern.test(text)) ?? [0, 'unknown'];
  return { id, name };
}
