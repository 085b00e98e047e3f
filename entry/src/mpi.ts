export * from '@tsycl/mpi';
