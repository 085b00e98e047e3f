// cuBLAS multiplies matrices that one kernel has made, and another kernel takes up its product.
// The matrices stay on the GPU throughout. It needs the cuda backend and the CUDA toolkit's cuBLAS.
import { join } from 'node:path';
import { load, type LibraryHandle } from 'koffi';
import * as sycl from 'tsycl';
import * as omp from 'tsycl/omp';
import { checkClose, run } from './support';

const { InteropProperty: Property } = omp;

// Small whole numbers, so that every sum is exact in f32.
const left = (row: number, column: number): number => ((row + 2 * column) % 7) - 3;
const right = (row: number, column: number): number => ((3 * row + column) % 5) - 2;

export async function cublas(q: sycl.Queue, n = 1024): Promise<string> {
  const { device } = q;
  await using interop = omp.initInterop({ device, targetsync: true, preferType: ['cuda_driver'] });
  if (interop.getStr(Property.FrName).value !== 'cuda_driver')
    throw new Error(`cuBLAS needs the cuda backend, and ${device.name} is on ${device.backend}.`);
  using blas = new Blas(interop);

  const [a, b, c] = [0, 1, 2].map(() => new Float32Array(n * n));
  await omp.data({ device, alloc: [a, b], from: [c] }, async () => {
    const made = q.parallelFor([n, n], ([y, x]) => {
      a[y * n + x] = left(y, x);
      b[y * n + x] = right(y, x);
      c[y * n + x] = y;
    });
    // getNative waits for the kernel, and use() for cuBLAS.
    omp.useDeviceAddr([a, b, c], { device }, (onDevice) => {
      const [from, by, to] = onDevice.map((matrix) => sycl.getNative(matrix));
      blas.addProduct(n, from, by, to);
    });
    await Promise.all([made, interop.use()]);
    await q.parallelFor(n * n, (i) => {
      c[i] = 2 * c[i] + 1;
    });
  });

  // Rows repeat every 7 and columns every 5, so that many sums give the whole product.
  const sums = Array.from({ length: 7 * 5 }, (_, i) => {
    let sum = 0;
    for (let k = 0; k < n; k++) sum += left(Math.floor(i / 5), k) * right(k, i % 5);
    return sum;
  });
  const expected = c.map((_, i) => {
    const [y, x] = [Math.floor(i / n), i % n];
    return 2 * (y + sums[(y % 7) * 5 + (x % 5)]) + 1;
  });
  checkClose('Element', c, expected, 0);
  return `cuBLAS multiplied ${n} × ${n} matrices between two kernels, exactly.`;
}

/** A cuBLAS handle that works on an interop object's stream. */
class Blas implements Disposable {
  private readonly library = loadCublas();
  private readonly handle: bigint;

  constructor(interop: omp.Interop) {
    // cuBLAS works in the thread's current context.
    const context = interop.getPtr(Property.DeviceContext).value;
    call(load('libcuda.so.1'), 'cuCtxSetCurrent(uint64)', context);
    const handle = new BigUint64Array(1);
    call(this.library, 'cublasCreate_v2(void *)', handle);
    [this.handle] = handle;
    const stream = interop.getPtr(Property.Targetsync).value;
    call(this.library, 'cublasSetStream_v2(uint64, uint64)', this.handle, stream);
  }

  /** Enqueues c += a b. cuBLAS stores columns first, so it is asked for the transpose, b a. */
  addProduct(n: number, a: sycl.NativeMemory, b: sycl.NativeMemory, c: sycl.NativeMemory): void {
    const one = Float32Array.of(1);
    const matrix = ({ handle, offset }: sycl.NativeMemory) => [
      (handle as bigint) + BigInt(offset),
      n,
    ];
    call(
      this.library,
      'cublasSgemm_v2(uint64, int, int, int, int, int, void *, uint64, int, uint64, int, void *, uint64, int)',
      ...[this.handle, 0, 0, n, n, n, one, ...matrix(b), ...matrix(a), one, ...matrix(c)],
    );
  }

  [Symbol.dispose](): void {
    call(this.library, 'cublasDestroy_v2(uint64)', this.handle);
  }
}

function call(library: LibraryHandle, prototype: string, ...args: unknown[]): void {
  const status: number = library.func(`int ${prototype}`)(...args);
  if (status !== 0) throw new Error(`${prototype.split('(')[0]} failed with status ${status}.`);
}

function loadCublas(): LibraryHandle {
  for (const root of [process.env.CUDA_PATH, '/usr/local/cuda', '']) {
    for (const name of root === undefined ? [] : ['libcublas.so.13', 'libcublas.so.12']) {
      try {
        return load(root ? join(root, 'lib64', name) : name);
      } catch {
        continue;
      }
    }
  }
  throw new Error('cuBLAS 12 or 13 was not found. Set CUDA_PATH to the CUDA toolkit.');
}

if (require.main === module) run(cublas);
