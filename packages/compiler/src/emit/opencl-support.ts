/** Functions that generated OpenCL C calls. None uses `double`, which a device may lack. */
import { FAULT_FIELDS } from '../fault-record';

/** The bits of the f64 that equals a value. A `long` past 2^53 loses its low bits. */
export const F64_BITS = {
  ofLong: `static inline ulong bitsOfLong(long value) {
  if (value == 0) return 0;
  ulong magnitude = abs(value), zeros = clz(magnitude);
  return (ulong)(value < 0) << 63 | (((1085 - zeros) << 52) + (magnitude << zeros >> 11));
}`,
  ofFloat: `static inline ulong bitsOfFloat(float value) {
  ulong bits = as_uint(value), sign = bits >> 31 << 63, exponent = bits >> 23 & 255, fraction = bits & 0x7fffff;
  if (exponent != 0) return sign | (exponent == 255 ? 2047 : exponent + 896) << 52 | fraction << 29;
  ulong zeros = clz(fraction);
  return fraction == 0 ? sign : sign | (((936 - zeros) << 52) + (fraction << zeros >> 11));
}`,
};

export const REPORT = `static void report(__global ulong *record, int site, ${FAULT_FIELDS.map((field) => `ulong ${field}`).join(', ')}) {
  if (atomic_cmpxchg((volatile __global int *)record, 0, site) != 0) return;
  ${FAULT_FIELDS.map((field, k) => `record[${k + 1}] = ${field};`).join(' ')}
}`;

/** `mem_fence` promises order only within a work-group, so it is the last resort. */
export const DEVICE_FENCE = `static inline void fenceDevice(void) {
#if defined(cl_nv_pragma_unroll)
  asm volatile("membar.gl;" ::: "memory");
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
#else
  mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}`;
