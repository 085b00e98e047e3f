/** What the configuration finds on this machine. */
import { currentRuntime, problemsOf, type Device } from '@tsycl/runtime';
import { DEFAULT_BACKENDS } from '@tsycl/ur';

export interface Inventory {
  /** `selector` picks that device alone. */
  readonly devices: readonly { readonly selector: string; readonly device: Device }[];
  readonly absent: readonly { readonly backend: string; readonly reason: string }[];
}

/** Throws, with a report on each adapter, if no device is selected. */
export function takeInventory(): Inventory {
  const { discovery, config } = currentRuntime();
  const devices = discovery.reports.flatMap(({ backend, platforms }) =>
    platforms
      .flatMap((platform) => platform.devices)
      .map((device, index) => ({ selector: `${backend}:${index}`, device })),
  );
  const { adapters, deviceSelector } = config;
  const whyAbsent = (backend: string): string => {
    const report = discovery.reports.find((each) => each.backend === backend);
    if (report) return report.problem ?? 'it has no devices';
    return adapters && !adapters.names.some((name) => name.toLowerCase() === backend)
      ? 'the "adapters" setting does not list it'
      : `"${deviceSelector!.text}" (from ${deviceSelector!.origin}) leaves it out`;
  };
  const backends = new Set([
    ...DEFAULT_BACKENDS,
    ...discovery.reports.map(({ backend }) => backend),
  ]);
  const absent = [...backends]
    .filter((backend) => !devices.some(({ device }) => device.backend === backend))
    .map((backend) => ({ backend, reason: whyAbsent(backend) }));
  const broken = discovery.reports.flatMap(({ backend, platforms }) =>
    problemsOf(platforms).map((reason) => ({ backend, reason })),
  );
  return { devices, absent: [...absent, ...broken] };
}

export function describeAbsent(absent: Inventory['absent']): string[] {
  if (absent.length === 0) return [];
  return ['', 'Absent:', ...absent.map(({ backend, reason }) => `  ${backend}: ${reason}`)];
}
