/** Runs a generated kernel as plain JavaScript. Nothing here comes from tsycl. */
import { oracleSource, type Program } from './generator/program';
import { GROUP_SIZE, type Inputs } from './inputs';
import { isSubnormal } from './random';

class OutOfBounds extends Error {}

export function load<Kernel>(source: string, math = Math): (inputs: object) => Kernel {
  const module = { exports: undefined as unknown as (inputs: object) => Kernel };
  new Function('module', 'Math', source)(module, math);
  return module.exports;
}

/** Changes the arrays of `inputs`. */
export function runOracle(
  program: Program,
  inputs: Inputs,
): { mustFault: boolean; metSubnormal: boolean } {
  let metSubnormal = false;
  const fround = (value: number): number => {
    const rounded = Math.fround(value);
    metSubnormal ||= isSubnormal(rounded);
    return rounded;
  };
  const math = Object.create(Math, { fround: { value: fround } });
  const create = load<(id: unknown) => Iterator<void>>(oracleSource(program), math);
  const edge = new Proxy(inputs.edge as Int16Array, {
    get(array, key) {
      if (Reflect.has(array, key)) return Reflect.get(array, key);
      throw new OutOfBounds();
    },
  });
  const kernel = create({
    ...inputs,
    edge,
    f32: fround,
    f64: Number,
    tile: new Int32Array(GROUP_SIZE),
  });
  try {
    for (let i = 0; i < inputs.n; i++) {
      const [row, column] = [Math.floor(i / GROUP_SIZE), i % GROUP_SIZE];
      if (program.form !== 'ndRange') kernel(program.form === 'grid' ? [row, column] : i);
      else if (column === 0) runGroup(kernel, row);
    }
    return { mustFault: false, metSubnormal };
  } catch (error) {
    if (error instanceof OutOfBounds) return { mustFault: true, metSubnormal };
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
