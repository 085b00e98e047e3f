// Takes the side of the matrices, the launches in a batch and the number of batches.
#include <cublas_v2.h>

#include "data.cuh"

static void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  fprintf(stderr, "%s\n", cublasGetStatusString(status));
  exit(1);
}

int main(int, char **argv) {
  const int n = atoi(argv[1]), launches = atoi(argv[2]), batches = atoi(argv[3]);
  float *a = randomArray<float>(n * n, 1), *b = randomArray<float>(n * n, 2);
  float *c = allocate<float>(n * n);
  const float one = 1, zero = 0;
  // The default math mode does not use TF32.
  cublasHandle_t handle;
  check(cublasCreate(&handle));
  // cuBLAS stores by column, so this is the transposed product.
  MEASURE("product", finish(),
          check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n)));
  printSamples("product", c, n * n);
}
