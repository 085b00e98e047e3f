import { DiskCache, loadConfig } from '@tsycl/runtime';
import type { Command } from '../command';
import { bytes, counted } from '../format';

export const cache: Command = {
  summary: 'Say where built kernels are kept and how much room they take',
  options: { clear: { help: 'Delete them' } },
  run({ switches }) {
    const store = new DiskCache(loadConfig({}).cacheDir);
    const removed = switches.has('clear') ? store.clear() : undefined;
    const { directory, limits } = store;
    const usage = store.usage();
    const lines = [
      removed !== undefined && `Deleted ${counted(removed, 'entry', 'entries')}.`,
      `${directory}: ${counted(usage.entries, 'entry', 'entries')}, ${bytes(usage.bytes)}`,
      `The limits are ${limits.entries} entries and ${bytes(limits.bytes)}.`,
      !usage.trusted && 'It is not used, because another user owns the folder or can write to it.',
    ];
    return {
      text: lines.filter(Boolean).join('\n'),
      data: { directory, ...usage, limits, removed },
    };
  },
};
