// Takes the element count, the launches in a batch and the number of batches.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "data.cuh"

__global__ void weigh(const unsigned *words, int n, unsigned *sum) {
  unsigned own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    own += words[i] * (2u * i + 1);
  }
  atomicAdd(sum, own);
}

static void printChecksum(const char *name, const unsigned *words, int n) {
  unsigned *sum = allocate<unsigned>(1);
  check(cudaMemset(sum, 0, sizeof *sum));
  weigh<<<1024, 256>>>(words, n, sum);
  printf("%s.checksum %u\n", name, elementAt(sum, 0));
}

int main(int, char **argv) {
  const int n = atoi(argv[1]), launches = atoi(argv[2]), batches = atoi(argv[3]);
  unsigned *input = randomArray<unsigned>(n, 1), *output = allocate<unsigned>(n);
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, input, output, n));
  // The sort needs the most.
  char *scratch = allocate<char>(bytes);

  MEASURE("reduce", finish(), check(cub::DeviceReduce::Sum(scratch, bytes, input, output, n)));
  printChecksum("reduce", output, 1);
  MEASURE("scan", finish(), check(cub::DeviceScan::InclusiveSum(scratch, bytes, input, output, n)));
  printChecksum("scan", output, n);
  {
    const int launches = 1;
    MEASURE("sort", finish(), check(cub::DeviceRadixSort::SortKeys(scratch, bytes, input, output, n)));
  }
  printChecksum("sort", output, n);
}
