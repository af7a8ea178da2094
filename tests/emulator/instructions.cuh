// Stands in for `kernels/instructions.cuh` and CUDA's own names, so that g++ compiles the kernels.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#define DEVICE inline
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static

struct alignas(8) float2 {
    float x, y;
};

struct Dimension {
    unsigned x;
};

extern Dimension threadIdx, blockIdx, gridDim;

void __syncthreads();
float __shfl_xor_sync(unsigned mask, float value, int lane_mask);
inline float2 __ldg(const float2* place) { return *place; }
inline float __fdividef(float x, float y) { return x / y; }
inline float rsqrtf(float x) { return 1 / std::sqrt(x); }

uint32_t to_halves(float2 pair);
float2 to_floats(uint32_t halves);
void mma_m16n8k8(float2& top, float2& bottom, uint32_t a0, uint32_t a1, uint32_t b);
#if __CUDA_ARCH__ >= 800
void mma_m16n8k16(float2& top, float2& bottom, const uint32_t (&a)[4], uint32_t b0, uint32_t b1);
void cp_async_16_bytes(void* shared, const void* global);
void cp_async_wait_all();
#endif
