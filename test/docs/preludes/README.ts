export const n = 1000;
export const alpha = 2;
export const [a, b, c] = [1, 2, 0].map((value) => new Float32Array(n).fill(value));
