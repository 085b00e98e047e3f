export * from '@tsycl/algorithms';
