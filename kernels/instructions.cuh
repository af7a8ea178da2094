// Single PTX instructions. This is the one file that the emulator replaces.
#pragma once

#include <stdint.h>

#define DEVICE __device__ __forceinline__

// Two fp16 values in a register, the first in its low half.
DEVICE uint32_t to_halves(float2 pair) {
    uint32_t halves;
    asm("{ .reg .f16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y}; }"
        : "=r"(halves)
        : "f"(pair.x), "f"(pair.y));
    return halves;
}

DEVICE float2 to_floats(uint32_t halves) {
    float2 pair;
    asm("{ .reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
        : "=f"(pair.x), "=f"(pair.y)
        : "r"(halves));
    return pair;
}

// `top` and `bottom` are the sums c0, c1 and c2, c3 of the PTX manual.
DEVICE void mma_m16n8k8(float2& top, float2& bottom, uint32_t a0, uint32_t a1, uint32_t b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+f"(top.x), "+f"(top.y), "+f"(bottom.x), "+f"(bottom.y)
                 : "r"(a0), "r"(a1), "r"(b));
}

// The rest need sm_80.

DEVICE void mma_m16n8k16(float2& top, float2& bottom, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(top.x), "+f"(top.y), "+f"(bottom.x), "+f"(bottom.y)
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

DEVICE void cp_async_16_bytes(void* shared, const void* global) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(uint32_t(__cvta_generic_to_shared(shared))), "l"(__cvta_generic_to_global(global))
                 : "memory");
}

DEVICE void cp_async_wait_all() { asm volatile("cp.async.wait_all;" : : : "memory"); }
