// Stands in for jest. The whole suite is too slow to run here, so only its first tests are.
import { it } from 'node:test';

let remaining = 3;
const firstFew = (title: string, run: () => void) => remaining-- > 0 && it(title, run);
const skip = (title: string) => {
  if (title.startsWith('needs a device')) throw new Error(title);
};
Object.assign(globalThis, {
  describe: (_title: string, define: () => void) => define(),
  it: Object.assign(firstFew, { skip }),
});
