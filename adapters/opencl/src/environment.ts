import { load, view } from 'koffi';

/** The Khronos loader splits these by writing NULs into the process's environment. */
const LISTS = ['OCL_ICD_FILENAMES', 'OPENCL_LAYERS'];

/** Repairs what the loader's start does to them, or a child process would get only their first items. */
export function keepingLoaderLists<T>(action: () => T): T {
  // There the loader works on copies.
  if (process.platform === 'win32') return action();
  // In a worker or under jest, `process.env` is not the real environment.
  const libc = load(null);
  const getenv = libc.func('void *getenv(str)');
  const strlen = libc.func('size_t strlen(void *)');
  const values = LISTS.flatMap((name) => {
    const address = getenv(name) as bigint | null;
    const length = address ? Number(strlen(address)) : 0;
    return length > 0 ? [new Uint8Array(view(address, length))] : [];
  });
  const before = values.map((bytes) => bytes.slice());
  try {
    return action();
  } finally {
    values.forEach((bytes, k) => bytes.set(before[k]));
  }
}
