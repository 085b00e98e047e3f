/** Imports nothing, so that the JavaScript peers can share it. peers/data.cuh has it for CUDA. */
const SAMPLES = 62;

export function randomBits(seed: number, i: number): number {
  let x = (i + Math.imul(seed, 0x9e3779b9)) | 0;
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

export function randomReal(seed: number, i: number): number {
  return (randomBits(seed, i) >>> 8) / 16777216;
}

/** The evenly spread elements of a result that are checked. */
export function samplePositions(length: number): number[] {
  return Array.from({ length: SAMPLES }, (_, k) => Math.floor((k * (length - 1)) / (SAMPLES - 1)));
}
