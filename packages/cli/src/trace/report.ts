import { bytes, duration, printable, table } from '../format';
import type { Summary } from './summary';

const HEADING = 'Kernel,Launches,Time,Mean,Build,Reads,Writes,Copied in,Copied out'.split(',');

export function describeSummary({ kernels, others, backAndForth, estimated }: Summary): string {
  const severalDevices = new Set(kernels.map(({ device }) => device)).size > 1;
  const kernelRows = kernels.map((row) => [
    severalDevices ? `${row.name} on ${row.device}` : row.name,
    row.failures > 0 ? `${row.launches} (${row.failures} failed)` : String(row.launches),
    ...[row.microseconds, row.microseconds / row.launches, row.buildMicroseconds].map(duration),
    ...[row.bytesRead, row.bytesWritten, row.bytesIn, row.bytesOut].map(bytes),
  ]);
  const otherRows = Object.entries(others).map(([kind, row]) => [
    kind,
    String(row.count),
    duration(row.microseconds),
    row.bytes > 0 ? bytes(row.bytes) : '',
  ]);
  const advice = backAndForth.map(
    (row) =>
      `${printable(row.name)} went to the device and back ${row.roundTrips} times (${bytes(row.bytes)}, ${duration(row.microseconds)}). Keep it in a Buffer or in device memory, or await only after the loop.`,
  );
  return [
    kernels.length > 0 ? table([HEADING, ...kernelRows], 1) : 'No kernel ran.',
    otherRows.length > 0 && table([['Other work', 'Count', 'Time', 'Bytes'], ...otherRows], 1),
    advice.join('\n'),
    estimated && 'Some commands had no profile, and were timed from the host.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
