import { UrError, UrResult } from './result';

interface Term {
  readonly discards: boolean;
  readonly backend: string;
  readonly devices: readonly string[];
}

/** What a selector knows of a device. `index` counts from 0 within the backend. */
export interface SelectableDevice {
  readonly backend: string;
  readonly index: number;
  readonly type: string;
}

const DEVICE_PATTERN = /^(\*|cpu|gpu|fpga|accelerator|\d+)$/;

/** A filter in the grammar of `ONEAPI_DEVICE_SELECTOR`, where a bare backend means all its devices. */
export class DeviceSelector {
  private readonly accepts: Term[];
  private readonly discards: Term[];

  constructor(readonly text: string) {
    const terms = text
      .split(';')
      .filter((term) => term.trim() !== '')
      .map((term) => this.parseTerm(term));
    this.discards = terms.filter((term) => term.discards);
    this.accepts = terms.filter((term) => !term.discards);
    if (this.accepts.length === 0) this.accepts.push(this.parseTerm('*'));
  }

  /** The backends that accepting terms name. */
  get requestedBackends(): string[] {
    return namedBackends(this.accepts);
  }

  get discardedBackends(): string[] {
    return namedBackends(this.discards);
  }

  /** False if no device of the backend can match, so that its adapter need not load. */
  mayMatch(backend: string): boolean {
    return (
      this.accepts.some((term) => coversBackend(term, backend)) &&
      !this.discards.some((term) => coversBackend(term, backend) && term.devices.includes('*'))
    );
  }

  matches(device: SelectableDevice): boolean {
    return (
      this.accepts.some((term) => coversDevice(term, device)) &&
      !this.discards.some((term) => coversDevice(term, device))
    );
  }

  private parseTerm(term: string): Term {
    const parts = /^\s*(!?)\s*(\*|[a-z][\w-]*)\s*(?::(.*))?$/s.exec(term.toLowerCase());
    if (!parts) throw this.invalid(`"${term.trim()}" is not of the form backend:device,device`);
    const devices = (parts[3] ?? '*').split(',').map((device) => device.trim());
    for (const device of devices) {
      if (device.includes('.'))
        throw this.invalid(`"${device}" names a sub-device; no device has any`);
      if (!DEVICE_PATTERN.test(device)) {
        throw this.invalid(`"${device}" is not *, cpu, gpu, accelerator or a device number`);
      }
    }
    return { discards: parts[1] === '!', backend: parts[2], devices };
  }

  private invalid(reason: string): UrError {
    return new UrError(
      UrResult.ERROR_INVALID_VALUE,
      `Invalid device selector "${this.text}": ${reason}.`,
    );
  }
}

function namedBackends(terms: readonly Term[]): string[] {
  return terms.map((term) => term.backend).filter((backend) => backend !== '*');
}

function coversBackend(term: Term, backend: string): boolean {
  return term.backend === '*' || term.backend === backend;
}

function coversDevice(term: Term, device: SelectableDevice): boolean {
  return (
    coversBackend(term, device.backend) &&
    term.devices.some(
      (name) =>
        name === '*' ||
        (name === 'fpga' ? 'accelerator' : name) === device.type ||
        Number(name) === device.index,
    )
  );
}
