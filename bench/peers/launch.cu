// Launches, alone and as a graph. The counting kernel shows that all of them ran.
#include "check.cuh"
#include "measure.h"

__global__ void empty() {}
__global__ void count(int *counter) { ++*counter; }

// A graph's kernels count in different places, because latency depends on the address.
constexpr int STRIDE = 1024;

static cudaGraphExec_t capture(cudaStream_t stream, int kernels, int *counter) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int k = 0; k < kernels; k++) count<<<1, 1, 0, stream>>>(counter + k * STRIDE);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  return executable;
}

int main(int, char **argv) {
  int launches = atoi(argv[1]), *counter, counted = 0;
  const int replays = atoi(argv[2]), kernels = atoi(argv[3]), batches = atoi(argv[4]);
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&counter, sizeof(int) * kernels * STRIDE));
  check(cudaMemsetAsync(counter, 0, sizeof(int) * kernels * STRIDE, stream));

  MEASURE("empty", finish(), empty<<<1, 1, 0, stream>>>());
  MEASURE("count", finish(), count<<<1, 1, 0, stream>>>(counter));
  const cudaGraphExec_t graph = capture(stream, kernels, counter);
  launches = replays;
  MEASURE("replay", finish(), check(cudaGraphLaunch(graph, stream)));

  for (int k = 0, one; k < kernels; k++, counted += one)
    check(cudaMemcpy(&one, counter + k * STRIDE, sizeof(int), cudaMemcpyDeviceToHost));
  printf("counted %d\n", counted);
}
