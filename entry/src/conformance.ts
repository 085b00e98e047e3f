export * from '@tsycl/conformance';
