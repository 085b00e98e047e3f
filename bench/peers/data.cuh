// The inputs and samples of bench/random.ts.
#include "check.cuh"
#include "measure.h"

__device__ unsigned randomBits(unsigned seed, unsigned i) {
  unsigned x = i + seed * 0x9e3779b9u;
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return x ^ x >> 16;
}

__global__ void randomise(unsigned *words, int n, unsigned seed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) words[i] = randomBits(seed, i);
}

__global__ void randomise(float *reals, int n, unsigned seed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) reals[i] = (randomBits(seed, i) >> 8) / 16777216.0f;
}

template <class T> T *allocate(int n) {
  T *array;
  check(cudaMalloc(&array, n * sizeof(T)));
  return array;
}

template <class T> T *randomArray(int n, unsigned seed) {
  T *array = allocate<T>(n);
  randomise<<<(n + 255) / 256, 256>>>(array, n, seed);
  return array;
}

template <class T> T elementAt(const T *array, long long at) {
  T value;
  check(cudaMemcpy(&value, array + at, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

static void printSamples(const char *name, const float *result, int n) {
  const int samples = 62;
  for (long long k = 0; k < samples; k++) {
    printf("%s.%lld %.9g\n", name, k, elementAt(result, k * (n - 1) / (samples - 1)));
  }
}
