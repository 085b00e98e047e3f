/** OpenMP's device numbers: the devices that the configuration selects, and then the host. */
import { currentRuntime } from '@tsycl/runtime';
import { Device, getDevices, Queue } from '@tsycl/sycl';
import { deviceOfRuntime, ensure, show } from '@tsycl/sycl/internal';

/** A device number, or a device itself. */
export type DeviceId = number | Device;

/** `omp_initial_device`: the host, however many devices there are. */
export const INITIAL_DEVICE = -1;

const queues = new WeakMap<Device, Queue>();
let chosenDefault: DeviceId | undefined;

/** How many devices there are besides the host. */
export function getNumDevices(): number {
  return offloadDevices().length;
}

/** The host's number. */
export function getInitialDevice(): number {
  return getNumDevices();
}

/** The number of the device that constructs use unless they name one. */
export function getDefaultDevice(): number {
  const device = getDevice();
  const number = device ? numberIfSelected(device) : getInitialDevice();
  ensure(number !== undefined, 'The configuration no longer selects the default device.');
  return number;
}

/** With undefined, the default is again `OMP_DEFAULT_DEVICE`, or else the fastest device. */
export function setDefaultDevice(device: DeviceId | undefined): void {
  if (device !== undefined) getDevice(device);
  chosenDefault = device;
}

/** A device from before `sycl.configure()` changed the selection has no number. */
export function numberIfSelected(device: Device): number | undefined {
  const number = offloadDevices().indexOf(device);
  return number < 0 ? undefined : number;
}

/** The queue on which a device's constructs run, or undefined for the host. */
export function queueFor(id?: DeviceId): Queue | undefined {
  const device = getDevice(id);
  if (!device) return undefined;
  if (!queues.has(device)) queues.set(device, new Queue({ device }));
  return queues.get(device);
}

/** The device that has this number, or the default device. It is undefined for the host. */
export function getDevice(id: DeviceId | undefined = chosenDefault): Device | undefined {
  if (id === INITIAL_DEVICE || offloadIsDisabled()) return undefined;
  if (id instanceof Device) return id;
  if (id !== undefined) return numbered(id, `The device ${show(id)}`);
  const text = process.env.OMP_DEFAULT_DEVICE?.trim();
  if (text) return numbered(Number(text), `OMP_DEFAULT_DEVICE=${text}`);
  return deviceOfRuntime(currentRuntime().chooser.choose());
}

function numbered(number: number, subject: string): Device | undefined {
  const devices = offloadDevices();
  ensure(Number.isInteger(number) && number >= INITIAL_DEVICE && number <= devices.length, () => {
    const names = [...devices.map(({ name }) => name), 'the host'];
    return `${subject} does not exist. The numbers are ${names.map((name, k) => `${k} (${name})`).join(', ')}.`;
  });
  return devices[number];
}

function offloadDevices(): Device[] {
  return offloadIsDisabled() ? [] : getDevices();
}

function offloadIsDisabled(): boolean {
  return process.env.OMP_TARGET_OFFLOAD?.trim().toLowerCase() === 'disabled';
}
