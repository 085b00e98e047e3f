import { Usage } from './gpu';
import { roundUp } from './memory';

/** Small reads, such as those of fault records, share a page and so one mapping. */
const PAGE_BYTES = 2 ** 16;
const MAX_SPARE_PAGES = 16;
const MAP_MODE_READ = 1;

interface Page {
  readonly buffer: GPUBuffer;
  used: number;
  readonly readers: ((contents: ArrayBuffer) => void)[];
}

/** Brings bytes of one submission to the host. */
export class Readback {
  private readonly pages: Page[] = [];

  constructor(
    private readonly device: GPUDevice,
    private readonly spare: GPUBuffer[],
  ) {}

  add(
    encoder: GPUCommandEncoder,
    source: GPUBuffer,
    offset: number,
    size: number,
    take: (bytes: Uint8Array<ArrayBuffer>) => void,
  ): void {
    const lead = offset % 4;
    const padded = roundUp(lead + size, 4);
    const page = this.pageFor(padded);
    const start = page.used + lead;
    encoder.copyBufferToBuffer(source, offset - lead, page.buffer, page.used, padded);
    page.used += padded;
    page.readers.push((contents) => take(new Uint8Array(contents, start, size).slice()));
  }

  /** After the submission. */
  async collect(): Promise<void> {
    await Promise.all(
      this.pages.map(async ({ buffer, readers }) => {
        let reusable = false;
        try {
          await buffer.mapAsync(MAP_MODE_READ);
          const contents = buffer.getMappedRange();
          for (const read of readers) read(contents);
          buffer.unmap();
          reusable = buffer.size === PAGE_BYTES && this.spare.length < MAX_SPARE_PAGES;
        } finally {
          if (reusable) this.spare.push(buffer);
          else buffer.destroy();
        }
      }),
    );
  }

  private pageFor(size: number): Page {
    const last = this.pages.at(-1);
    if (last && last.used + size <= PAGE_BYTES) return last;
    const buffer =
      (size <= PAGE_BYTES && this.spare.pop()) ||
      this.device.createBuffer({
        size: Math.max(size, PAGE_BYTES),
        usage: Usage.MAP_READ | Usage.COPY_DST,
      });
    this.pages.push({ buffer, used: 0, readers: [] });
    return this.pages.at(-1)!;
  }
}
