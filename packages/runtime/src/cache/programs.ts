import type { Image } from '@tsycl/compiler';
import type { BinaryCache, KernelHandle, ProgramHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { Command, type Work } from '../graph/command';
import { schedule } from '../graph/scheduler';

/** One image on one device. Its kernels exist once `build` is done, unless that failed. */
export class Program implements Work {
  readonly build: Command = new Command(this);
  private readonly kernels = new Map<string, KernelHandle>();
  private handle?: ProgramHandle;
  private readonly key: string;

  constructor(
    private readonly owner: Device,
    private readonly image: Image,
    private readonly cache: BinaryCache,
  ) {
    this.key = [owner.backend, owner.info.buildIdentity, image.source].join('\0');
  }

  kernel(entry: string): KernelHandle {
    return this.kernels.get(entry)!;
  }

  start(): Promise<void> | void {
    if (this.loadFromCache()) return;
    const { adapter } = this.owner;
    if (!adapter.programBuildAsync) return this.finishNow();
    const program = this.create();
    return adapter.programBuildAsync({ program }).then(
      () => this.adopt(program),
      (error: unknown) => {
        adapter.programRelease({ program });
        throw error;
      },
    );
  }

  finishNow(): void {
    const { adapter } = this.owner;
    const program = this.create();
    try {
      adapter.programBuild({ program });
    } catch (error) {
      adapter.programRelease({ program });
      throw error;
    }
    this.adopt(program);
  }

  release(): void {
    const { adapter } = this.owner;
    for (const kernel of this.kernels.values()) adapter.kernelRelease({ kernel });
    this.kernels.clear();
    if (this.handle) adapter.programRelease({ program: this.handle });
    this.handle = undefined;
  }

  private create(): ProgramHandle {
    const { adapter, context, handle: device } = this.owner;
    return adapter.programCreateWithIL({ context, device, source: this.image.source });
  }

  private loadFromCache(): boolean {
    const binary = this.cache.get(this.key);
    if (!binary) return false;
    const { adapter, context, handle: device } = this.owner;
    try {
      this.createKernels(adapter.programCreateWithBinary({ context, device, binary }));
      return true;
    } catch {
      return false;
    }
  }

  private adopt(program: ProgramHandle): void {
    const { adapter } = this.owner;
    // A blocking wait may have built the program again while this build was running.
    if (this.handle) return adapter.programRelease({ program });
    this.createKernels(program);
    const { binary } = adapter.programGetInfo({ program });
    if (binary) this.cache.put(this.key, binary);
  }

  private createKernels(program: ProgramHandle): void {
    const { entry, finish } = this.image;
    this.handle = program;
    try {
      for (const name of finish ? [entry, finish.entry] : [entry]) {
        this.kernels.set(name, this.owner.adapter.kernelCreate({ program, name }));
      }
    } catch (error) {
      this.release();
      throw error;
    }
  }
}

/** A device's programs, each built once. A failed build is tried again at its next use. */
export class Programs {
  private readonly bySource = new Map<string, Program>();

  constructor(
    private readonly device: Device,
    private readonly cache: BinaryCache,
  ) {}

  get(image: Image): Program {
    let program = this.bySource.get(image.source);
    if (!program || program.build.failure) {
      program?.release();
      this.bySource.set(image.source, (program = new Program(this.device, image, this.cache)));
      schedule(program.build);
    }
    return program;
  }

  release(): void {
    for (const program of this.bySource.values()) program.release();
    this.bySource.clear();
  }
}
