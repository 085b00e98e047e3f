// What the WebGPU peers share. Arguments: the webgpu package's URL, elements, matrix order, launches, batches.
import { randomReal, samplePositions } from '../random';

const [dawn, ...numbers] = process.argv.slice(2);
export const [n, order, launches, batches] = numbers.map(Number);

/** Makes Dawn the global WebGPU, and runs `measure`. */
export async function withWebGpu(measure) {
  const { create, globals } = await import(dawn);
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu: create([]) } });
  await measure();
  process.exit();
}

export async function requestDevice() {
  const adapter = await globalThis.navigator.gpu.requestAdapter({
    powerPreference: 'high-performance',
  });
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
}

export function randomReals(length, seed) {
  return new Float32Array(length).map((_, i) => randomReal(seed, i));
}

/** Prints the time of one launch in the median batch, and the samples that ../data.ts checks. */
export async function report(name, runBatch, readResult, count = launches) {
  const seconds = [];
  for (let batch = 0; batch <= batches; batch++) {
    const start = globalThis.performance.now();
    await runBatch(count);
    seconds.push((globalThis.performance.now() - start) / 1000 / count);
  }
  console.log(name, seconds.slice(1).sort((x, y) => x - y)[batches >> 1]);
  const result = await readResult();
  samplePositions(result.length).forEach((at, k) => console.log(`${name}.${k}`, result[at]));
}

/** A batch of whatever `encode` puts in one compute pass. */
export function inOnePass(device, encode) {
  return (count) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    for (let k = 0; k < count; k++) encode(pass);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
}

export async function contentsOf(device, buffer) {
  const { MAP_READ, COPY_DST } = globalThis.GPUBufferUsage;
  const staging = device.createBuffer({ size: buffer.size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(globalThis.GPUMapMode.READ);
  return new Float32Array(staging.getMappedRange().slice(0));
}
