import { generatedKernel } from '../reflection';
import { GeneratedLauncher } from './generated';
import { inWords, roundUp, type Operand, type Region } from './memory';
import type { Recorder } from './recorder';

const GROUP_SIZE = 256;

/** Sets the `a1` bytes from `a0` on, a word for each item. `byte` is the one for the address `at`. */
function byteKernel(parameters: string, byte: string): string {
  return `// tsycl: write u32 ${parameters}
@compute @workgroup_size(${GROUP_SIZE})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = launch.a0 / 4u + groupId(id).x * ${GROUP_SIZE}u + thread;
  var word = 0u;
  var mask = 0u;
  for (var k = 0u; k < 4u; k++) {
    let at = 4u * index + k;
    if (at - launch.a0 >= launch.a1) { continue; }
    word |= ((${byte}) & 0xffu) << (8u * k);
    mask |= 0xffu << (8u * k);
  }
  if (mask == 0u) { return; }
  if (mask != 0xffffffffu) { word |= load0(index) & ~mask; }
  store0(index, word);
}`;
}

const COPY = byteKernel(
  'read',
  'load2((at - launch.a0 + launch.a2) / 4u) >> ((at - launch.a0 + launch.a2) % 4u * 8u)',
);
const FILL = byteKernel('u64', 'launch.a2[index % 2u] >> (8u * k)');

/** WebGPU moves only whole words between different buffers, and fills only with zeros. Kernels do the rest. */
export class Transfers {
  /** The most that one transfer takes from the recorder. */
  static readonly UNIFORM_BYTES = 512;
  private readonly copier: GeneratedLauncher;
  private readonly filler: GeneratedLauncher;

  constructor(private readonly recorder: Recorder) {
    this.copier = new GeneratedLauncher(recorder, generatedKernel(COPY, 'main'));
    this.filler = new GeneratedLauncher(recorder, generatedKernel(FILL, 'main'));
  }

  copy(source: Region, target: Region): void {
    if (source.allocation === target.allocation || !inWords(source) || !inWords(target))
      return this.launch(this.copier, target, source);
    const [from, to] = [source, target].map(({ allocation }) => allocation.buffer);
    this.recorder.encoder.copyBufferToBuffer(from, source.offset, to, target.offset, target.size);
  }

  fill(target: Region, pattern: Uint8Array): void {
    const bits = Buffer.alloc(8, pattern).readBigUInt64LE();
    if (bits !== 0n || !inWords(target)) return this.launch(this.filler, target, bits);
    this.recorder.encoder.clearBuffer(target.allocation.buffer, target.offset, target.size);
  }

  write(bytes: Uint8Array<ArrayBuffer>, target: Region): void {
    const { recorder } = this;
    const { queue } = recorder.gpu.device;
    // The queue's own writes overtake what the open submission holds.
    if (recorder.isBlank && inWords(target))
      return void queue.writeBuffer(target.allocation.buffer, target.offset, bytes);
    const allocation = recorder.temporary(bytes.length);
    queue.writeBuffer(
      allocation.buffer,
      0,
      inWords(target) ? bytes : Buffer.concat([bytes], allocation.size),
    );
    this.copy({ allocation, offset: 0, size: bytes.length }, target);
  }

  private launch(kernel: GeneratedLauncher, target: Region, operand: Operand): void {
    const words = roundUp((target.offset % 4) + target.size, 4) / 4;
    const groups = Math.ceil(words / GROUP_SIZE);
    kernel.prepare([groups, 1, 1], [GROUP_SIZE, 1, 1], [target, target.size, operand]).encode();
  }
}
