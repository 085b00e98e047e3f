/** Runs a generated kernel as plain JavaScript. Nothing here comes from tsycl. */
import { oracleSource, type Program } from './generator/program';
import { GROUP_SIZE, type Inputs } from './inputs';

class OutOfBounds extends Error {}

export function load<Kernel>(source: string): (inputs: object) => Kernel {
  const module = { exports: undefined as unknown as (inputs: object) => Kernel };
  new Function('module', source)(module);
  return module.exports;
}

/** Changes the arrays of `inputs`. Returns whether a device must report a fault. */
export function runOracle(program: Program, inputs: Inputs): boolean {
  const create = load<(id: unknown) => Iterator<void>>(oracleSource(program));
  const edge = new Proxy(inputs.edge as Int16Array, {
    get(array, key) {
      if (Reflect.has(array, key)) return Reflect.get(array, key);
      throw new OutOfBounds();
    },
  });
  const kernel = create({ ...inputs, edge, tile: new Int32Array(GROUP_SIZE) });
  try {
    if (program.form !== 'ndRange') for (let i = 0; i < inputs.n; i++) kernel(i);
    else for (let group = 0; group < inputs.n / GROUP_SIZE; group++) runGroup(kernel, group);
    return false;
  } catch (error) {
    if (error instanceof OutOfBounds) return true;
    throw error;
  }
}

function runGroup(kernel: (item: object) => Iterator<void>, group: number): void {
  let running = Array.from({ length: GROUP_SIZE }, (_, local) =>
    kernel({
      globalId: () => group * GROUP_SIZE + local,
      localId: () => local,
      groupId: () => group,
    }),
  );
  while (running.length > 0) running = running.filter((item) => !item.next().done);
}
