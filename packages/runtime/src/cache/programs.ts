import type { Image } from '@tsycl/compiler';
import type { BinaryCache, KernelHandle, ProgramHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { ProgramKernels } from '../devices/program-kernels';
import { settleNow } from '../graph/blocking-wait';
import { Command, type Work } from '../graph/command';
import { schedule } from '../graph/scheduler';
import type { Activity } from '../trace/activity';

/** What building an image takes. */
type Code = Pick<Image, 'source' | 'entry' | 'finish'>;

/** Drivers map memory for each program, and crash once a process has too many maps. */
const MAX_PROGRAMS = 512;

/** One image on one device. Its kernels exist once `build` is done, unless that failed. */
export class Program implements Work {
  readonly build: Command = new Command(this);
  private built?: ProgramKernels;
  /** Greater for a program that was asked for more recently. */
  lastUse = 0;
  private wasCached = false;
  private readonly key: string;

  constructor(
    private readonly owner: Device,
    private readonly image: Code,
    private readonly cache: BinaryCache,
    private readonly blocking: boolean,
  ) {
    this.key = [owner.backend, owner.info.buildIdentity, image.source].join('\0');
  }

  kernel(entry: string): KernelHandle {
    return this.built!.kernel(entry);
  }

  binary(): Uint8Array | undefined {
    return this.built!.binary();
  }

  start(): Promise<void> | void {
    if ((this.wasCached = this.loadFromCache())) return;
    const { adapter } = this.owner;
    if (this.blocking || !adapter.programBuildAsync) return this.finishNow();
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

  describe(): Activity {
    return { kind: 'build', name: `${this.wasCached ? 'load' : 'build'} ${this.image.entry}` };
  }

  release(): void {
    this.built?.release();
    this.built = undefined;
  }

  /** A pending command, a graph or a bundle may still hold it. Only once it is built. */
  releaseWhenUnused(): void {
    if (this.built) this.owner.releaseWith(this, this.built.release);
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
    if (this.built) return adapter.programRelease({ program });
    this.createKernels(program);
    const binary = this.binary();
    if (binary) this.cache.put(this.key, binary);
  }

  private createKernels(program: ProgramHandle): void {
    const { entry, finish } = this.image;
    this.built = new ProgramKernels(this.owner.adapter, program);
    try {
      for (const name of finish ? [entry, finish.entry] : [entry]) this.kernel(name);
    } catch (error) {
      this.release();
      throw error;
    }
  }
}

/** The programs that a device used last. A failed build is tried again at its next use. */
export class Programs {
  private readonly bySource = new Map<string, Program>();
  private uses = 0;

  constructor(
    private readonly device: Device,
    private readonly cache: BinaryCache,
  ) {}

  get(image: Code, blocking = false): Program {
    let program = this.bySource.get(image.source);
    if (!program || program.build.failure) {
      program?.release();
      if (this.bySource.size >= MAX_PROGRAMS) this.dropOldest();
      this.bySource.set(
        image.source,
        (program = new Program(this.device, image, this.cache, blocking)),
      );
      schedule(program.build);
    }
    program.lastUse = ++this.uses;
    return program;
  }

  /** Blocks until the program is built, and throws if it cannot be. */
  getBuilt(image: Code): Program {
    const program = this.get(image, true);
    settleNow([program.build]);
    if (program.build.failure) throw program.build.failure.deliver();
    return program;
  }

  release(): void {
    for (const program of this.bySource.values()) program.release();
    this.bySource.clear();
  }

  private dropOldest(): void {
    const [source, oldest] = [...this.bySource].reduce((a, b) =>
      b[1].lastUse < a[1].lastUse ? b : a,
    );
    this.bySource.delete(source);
    oldest.build.whenSettled(() => oldest.releaseWhenUnused());
  }
}
