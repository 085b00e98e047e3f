import type { Target } from '../image';
import type { Kernel } from '../ir/nodes';
import { allCode, forEachStatement, someExpression, targetOf } from '../ir/walk';
import { Refusal } from '../refusal';
import { expandPrints } from './expand-prints';
import { expandShuffles } from './expand-shuffles';
import { emulatesF64, lacksF64 } from './real-doubles';

/** Supplies what a machine-level kernel needs and the device lacks, or refuses the kernel. */
export function adaptToDevice(kernel: Kernel, target: Target): Kernel {
  const printsShuffles = target.hasNativeSubGroups && target.format === 'cuda';
  const adapted = expandPrints(expandShuffles(kernel, printsShuffles));
  refuseIfUnsupported(adapted, target);
  return adapted;
}

/** Refuses a machine-level kernel that needs more than the device has. */
function refuseIfUnsupported(kernel: Kernel, target: Target): void {
  // WGSL's narrowest element is a word.
  const narrowest = target.format === 'wgsl' ? 4 : 1;
  const localBytes = kernel.arrays
    .filter(({ space }) => space === 'local')
    .reduce((total, array) => total + array.length! * Math.max(array.element.bytes, narrowest), 0);
  if (localBytes > target.localMemoryBytes) {
    throw new Refusal(
      undefined,
      `The kernel uses ${localBytes} bytes of local memory, and the device has ${target.localMemoryBytes}.`,
      'Use smaller local accessors.',
      'kernel_not_supported',
    );
  }
  forEachStatement(allCode(kernel), (statement) => {
    if (statement.kind === 'atomic' && statement.array.element.bytes === 8 && !target.hasAtomic64) {
      throw new Refusal(
        statement.span,
        'This is a 64-bit atomic, and the device lacks the atomic64 aspect.',
        'Use an array of 32-bit elements.',
        'kernel_not_supported',
      );
    }
    if (target.hasF64 || emulatesF64(target)) return;
    const needsF64 =
      targetOf(statement)?.type === 'f64' ||
      someExpression(statement, ({ type }) => type === 'f64');
    if (needsF64) throw lacksF64(statement.span);
  });
}
