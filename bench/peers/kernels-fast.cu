// The same kernels, for a build with --use_fast_math.
#include "kernels.cu"
