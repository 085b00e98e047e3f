import { currentRuntime } from '@tsycl/runtime';
import type { Command } from '../command';
import { bytes, counted, table } from '../format';
import { describeAbsent, takeInventory } from '../inventory';

export const devices: Command = {
  summary: 'List the devices, and say why each absent adapter is absent',
  options: { verbose: { help: "Print each device's limits and aspects too" } },
  run({ switches }) {
    const { devices: found, absent } = takeInventory();
    const chosen = currentRuntime().chooser.choose();
    const list = found.map(({ selector, device }) => ({
      selector,
      backend: device.backend,
      platform: device.platform.info.name,
      selected: device.selected,
      default: device === chosen,
      info: device.info,
    }));
    const lines = table(
      list.map(({ selector, info, selected, default: isDefault }) => [
        selector,
        info.type,
        info.name,
        counted(info.maxComputeUnits, 'unit'),
        bytes(info.globalMemSize),
        isDefault ? 'default' : selected ? '' : 'not selected',
      ]),
    ).split('\n');
    const details = (k: number): string[] =>
      switches.has('verbose')
        ? [table(Object.entries(list[k].info).map(([key, value]) => ['', key, String(value)]))]
        : [];
    const text = [...lines.flatMap((line, k) => [line, ...details(k)]), ...describeAbsent(absent)];
    return { text: text.join('\n'), data: { devices: list, absent } };
  },
};
