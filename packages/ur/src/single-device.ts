/** For an adapter with one platform and one device, whose contexts and queues own nothing. */
export abstract class SingleDeviceAdapter {
  private readonly platform = {};
  protected readonly device = {};

  platformGet(): object[] {
    return [this.platform];
  }

  deviceGet(): object[] {
    return [this.device];
  }

  contextCreate(): object {
    return {};
  }

  contextRelease(): void {}

  queueCreate({ profiling }: { profiling: boolean }): { readonly profiling: boolean } {
    return { profiling };
  }

  queueRelease(): void {}
}
