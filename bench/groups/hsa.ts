import type { Group, Row } from '../group';
import { Producers } from '../packets/producers';

const PACKETS = 100_000;

export const group: Group = {
  backends: ['cuda', 'opencl', 'cpu', 'reference'],
  async measure(device) {
    await using producers = new Producers();
    const rows: Row[] = [];
    for (const wait of ['wait', 'waitSync'] as const) {
      const { counts, seconds } = await producers.run(device, PACKETS, wait);
      const wrong = counts.findIndex((count) => count !== 1);
      if (wrong >= 0) throw new Error(`Packet ${wrong} ran ${counts[wrong]} times.`);
      const name = `${PACKETS} packets from 4 workers, each run once (${wait})`;
      rows.push({ name, unit: 'packets/s', tsycl: PACKETS / seconds });
    }
    return rows;
  },
};
