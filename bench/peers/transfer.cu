// cudaMemcpy from and to pageable memory, and from pinned memory as the most that the bus gives.
#include <string.h>

#include "check.cuh"
#include "measure.h"

int main(int, char **argv) {
  const size_t bytes = atol(argv[1]);
  const int launches = atoi(argv[2]), batches = atoi(argv[3]);
  unsigned *source = (unsigned *)malloc(bytes), *target = (unsigned *)malloc(bytes);
  void *device, *pinned;
  for (size_t i = 0; i < bytes / 4; i++) source[i] = i * 2654435761u;
  check(cudaMalloc(&device, bytes));
  check(cudaMallocHost(&pinned, bytes));

  MEASURE("pinned", finish(), check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice)));
  MEASURE("upload", finish(), check(cudaMemcpy(device, source, bytes, cudaMemcpyHostToDevice)));
  MEASURE("download", finish(), check(cudaMemcpy(target, device, bytes, cudaMemcpyDeviceToHost)));
  printf("equal %d\n", memcmp(source, target, bytes) == 0);
}
