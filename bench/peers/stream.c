#include "stream.h"

static void copy(long n, const float *restrict a, float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) c[i] = a[i];
}

static void mul(long n, float *restrict b, const float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) b[i] = SCALAR * c[i];
}

static void add(long n, const float *restrict a, const float *restrict b, float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) c[i] = a[i] + b[i];
}

static void triad(long n, float *restrict a, const float *restrict b, const float *restrict c) {
#pragma omp parallel for simd
  for (long i = 0; i < n; i++) a[i] = b[i] + SCALAR * c[i];
}

// Summed in blocks, because one running f32 sum for each lane loses the answer at this length.
static double dot(long n, const float *restrict a, const float *restrict b) {
  enum { BLOCK = 16384 };
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (long start = 0; start < n; start += BLOCK) {
    const long end = start + BLOCK < n ? start + BLOCK : n;
    float block = 0;
#pragma omp simd reduction(+ : block)
    for (long i = start; i < end; i++) block += a[i] * b[i];
    sum += block;
  }
  return sum;
}

int main(int argc, char **argv) {
  const long n = atol(argv[1]);
  const int launches = atoi(argv[2]), batches = atoi(argv[3]);
  float *a = aligned_alloc(4096, n * 4), *b = aligned_alloc(4096, n * 4), *c = aligned_alloc(4096, n * 4);
#pragma omp parallel for
  for (long i = 0; i < n; i++) a[i] = INITIAL(i), b[i] = c[i] = 0;

  volatile double sum = 0;
  MEASURE("copy", , copy(n, a, c));
  MEASURE("mul", , mul(n, b, c));
  MEASURE("add", , add(n, a, b, c));
  MEASURE("triad", , triad(n, a, b, c));
  MEASURE("dot", , sum = dot(n, a, b));
  printf("sum %.9g\n", sum);
}
