// The instructions that the kernels use, as the PTX ISA manual defines them.

#include "instructions.cuh"

#include <immintrin.h>

#include <cstring>
#include <utility>
#include <vector>

#include "threads.h"

uint32_t to_halves(float2 pair) { return _cvtss_sh(pair.x, 0) | uint32_t(_cvtss_sh(pair.y, 0)) << 16; }

float2 to_floats(uint32_t halves) { return {_cvtsh_ss(halves & 0xffff), _cvtsh_ss(halves >> 16)}; }

namespace {

struct Shuffle {
    float value;
    int lane_mask;
    float result;
};

void shuffle(void* const (&lanes)[32]) {
    for (int lane = 0; lane < 32; ++lane) {
        Shuffle& own = *static_cast<Shuffle*>(lanes[lane]);
        own.result = static_cast<Shuffle*>(lanes[lane ^ own.lane_mask])->value;
    }
}

// a0 to a7, b0 to b3 and c0 to c3. With K = 8, only the first half of `a` and `b` is used.
struct Fragments {
    uint32_t a[4], b[2];
    float c[4];
};

// The formulas of "Matrix Fragments for mma.m16n8k8" and "for mma.m16n8k16 with floating point type".
// They are written apart from the kernels' own, on purpose.
template <int K>
void mma(void* const (&lanes)[32]) {
    const auto element = [](const uint32_t* registers, int i) { return _cvtsh_ss(registers[i / 2] >> 16 * (i % 2)); };
    float a[16][K], b[K][8];
    for (int lane = 0; lane < 32; ++lane) {
        const Fragments& own = *static_cast<Fragments*>(lanes[lane]);
        const int group = lane >> 2, member = lane % 4;
        for (int i = 0; i < K / 2; ++i) {
            const int row = i < 2 || (4 <= i && i < 6) ? group : group + 8;
            a[row][member * 2 + (i & 1) + (i >= 4 ? 8 : 0)] = element(own.a, i);
        }
        for (int i = 0; i < K / 4; ++i) b[member * 2 + (i & 1) + (i >= 2 ? 8 : 0)][group] = element(own.b, i);
    }
    float product[16][8] = {};
    for (int row = 0; row < 16; ++row)
        for (int k = 0; k < K; ++k)
            for (int column = 0; column < 8; ++column) product[row][column] += a[row][k] * b[k][column];
    for (int lane = 0; lane < 32; ++lane) {
        const int group = lane >> 2, member = lane % 4;
        for (int i = 0; i < 4; ++i) {
            static_cast<Fragments*>(lanes[lane])->c[i] += product[i < 2 ? group : group + 8][member * 2 + (i & 1)];
        }
    }
}

template <int K>
void join_mma(float2& top, float2& bottom, Fragments own) {
    join_warp(mma<K>, &own);
    top = {own.c[0], own.c[1]};
    bottom = {own.c[2], own.c[3]};
}

}  // namespace

float __shfl_xor_sync(unsigned, float value, int lane_mask) {
    Shuffle own = {value, lane_mask, 0};
    join_warp(shuffle, &own);
    return own.result;
}

void mma_m16n8k8(float2& top, float2& bottom, uint32_t a0, uint32_t a1, uint32_t b) {
    join_mma<8>(top, bottom, {{a0, a1}, {b}, {top.x, top.y, bottom.x, bottom.y}});
}

void mma_m16n8k16(float2& top, float2& bottom, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    join_mma<16>(top, bottom, {{a[0], a[1], a[2], a[3]}, {b0, b1}, {top.x, top.y, bottom.x, bottom.y}});
}

// By thread. A copy spoils its destination at once, and lands only when it is waited for.
static std::vector<std::pair<void*, const void*>> copies[256];

void cp_async_16_bytes(void* shared, const void* global) {
    if ((uintptr_t(shared) | uintptr_t(global)) % 16) __builtin_trap();
    memset(shared, 0xff, 16);
    copies[threadIdx.x].emplace_back(shared, global);
}

void cp_async_wait_all() {
    for (auto [shared, global] : std::exchange(copies[threadIdx.x], {})) {
        // Through a pointer, so that AddressSanitizer's own `memcpy` checks it.
        static void* (*const volatile copy)(void*, const void*, size_t) = memcpy;
        copy(shared, global, 16);
    }
}
