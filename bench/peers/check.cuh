#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

static void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}
