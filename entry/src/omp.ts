/// <reference lib="esnext.disposable" preserve="true" />
export * from '@tsycl/omp';
