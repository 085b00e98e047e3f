// Ordinary code, which kernels inline. It needs only 32-bit sums, rotations and exclusive ors.

/** Successive random numbers. `u32` and `uniform` give the same on every device and on the host. */
export interface RandomStream {
  u32(): number;
  /** A multiple of 2^-24, from 0 up to but not including 1. */
  uniform(): number;
  /** With mean 0 and deviation 1. It is as exact as the device's `Math.log` and `Math.cos`. */
  normal(): number;
}

/** Threefry-2x32 with 20 rounds (Salmon and others, 2011): two random words for a key and a counter. */
export function threefry(
  [key0, key1]: readonly [number, number],
  [counter0, counter1]: readonly [number, number],
): [number, number] {
  const keys = [key0 | 0, key1 | 0, key0 ^ key1 ^ 0x1bd11bda];
  let x = ((counter0 | 0) + keys[0]) | 0;
  let y = ((counter1 | 0) + keys[1]) | 0;
  for (const stage of [1, 2, 3, 4, 5]) {
    for (const turn of stage % 2 ? [13, 15, 26, 6] : [17, 29, 16, 24]) {
      x = (x + y) | 0;
      y = ((y << turn) | (y >>> (32 - turn))) ^ x;
    }
    x = (x + keys[stage % 3]) | 0;
    y = (y + keys[(stage + 1) % 3] + stage) | 0;
  }
  return [x >>> 0, y >>> 0];
}

/**
 * An independent sequence for each 32-bit `seed` and each whole `stream`, usually a work-item's id.
 * It repeats after 2^32 draws.
 */
export function randomStream(seed: number, stream: number): RandomStream {
  const key = [seed | 0, stream | 0] as const;
  const streamHigh = (stream / 2 ** 32) | 0;
  let draws = 0;
  const next = (): [number, number] => {
    const words = threefry(key, [draws, streamHigh]);
    draws = (draws + 1) | 0;
    return words;
  };
  const fraction = (word: number): number => (word >>> 8) * 2 ** -24;
  return {
    u32: () => next()[0],
    uniform: () => fraction(next()[0]),
    normal: () => {
      const [radius, angle] = next();
      return (
        Math.sqrt(-2 * Math.log(1 - fraction(radius))) * Math.cos(2 * Math.PI * fraction(angle))
      );
    },
  };
}
