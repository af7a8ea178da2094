// The 16 × 16 tile that a warp holds in registers: the unit of all the arithmetic.
//
// Each lane holds four pairs of neighbouring columns. Tensor cores take their operands and give their
// sums in this same order, so one product feeds the next with no trip through memory.
#pragma once

#include <instructions.cuh>

using Half = uint16_t;

constexpr int TILE = 16;
constexpr int LANES = 32;
constexpr int PAIRS = 4;

struct alignas(16) Operand {
    uint32_t pairs[PAIRS];
};

struct Sums {
    float2 pairs[PAIRS];
};

// Unrolled, so that tiles and their pairs stay in registers.
#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

DEVICE int lane() { return threadIdx.x % LANES; }
DEVICE int warp() { return threadIdx.x / LANES; }
DEVICE int row_of(int pair) { return lane() / 4 + 8 * (pair % 2); }
DEVICE int column_of(int pair) { return 2 * (lane() % 4) + 8 * (pair / 2); }

// sums += a × transposed b
DEVICE void multiply(Sums& sums, const Operand& a, const Operand b) {
    EACH (side, 2) {
        float2 &top = sums.pairs[2 * side], &bottom = sums.pairs[2 * side + 1];
#if __CUDA_ARCH__ >= 800
        mma_m16n8k16(top, bottom, a.pairs, b.pairs[side], b.pairs[side + 2]);
#else
        mma_m16n8k8(top, bottom, a.pairs[0], a.pairs[1], b.pairs[side]);
        mma_m16n8k8(top, bottom, a.pairs[2], a.pairs[3], b.pairs[side + 2]);
#endif
    }
}

DEVICE Operand rounded(const Sums& sums) {
    Operand tile;
    EACH (pair, PAIRS) tile.pairs[pair] = to_halves(sums.pairs[pair]);
    return tile;
}

DEVICE void add(Sums& sums, const Operand& tile) {
    EACH (pair, PAIRS) {
        const float2 values = to_floats(tile.pairs[pair]);
        sums.pairs[pair].x += values.x;
        sums.pairs[pair].y += values.y;
    }
}

// Every row is the 16 values at `vector`, which no kernel writes.
DEVICE Sums broadcast(const float* vector) {
    Sums sums;
    EACH (pair, PAIRS) sums.pairs[pair] = __ldg(reinterpret_cast<const float2*>(vector + column_of(pair)));
    return sums;
}

// From a row-major matrix. Rows from `rows` on are not read, and are zero.
DEVICE Operand load(const Half* corner, int stride, int rows = TILE) {
    Operand tile;
    EACH (pair, PAIRS) {
        const Half* place = corner + row_of(pair) * stride + column_of(pair);
        tile.pairs[pair] = row_of(pair) < rows ? *reinterpret_cast<const uint32_t*>(place) : 0;
    }
    return tile;
}

DEVICE Operand load_transposed(const Half* corner, int stride, int rows) {
    const auto at = [&](int row, int column) -> uint32_t { return row < rows ? corner[row * stride + column] : 0; };
    Operand tile;
    EACH (pair, PAIRS) {
        tile.pairs[pair] = at(column_of(pair), row_of(pair)) | at(column_of(pair) + 1, row_of(pair)) << 16;
    }
    return tile;
}

DEVICE void store(Half* corner, int stride, const Operand& tile, int rows = TILE) {
    EACH (pair, PAIRS) {
        Half* place = corner + row_of(pair) * stride + column_of(pair);
        if (row_of(pair) < rows) *reinterpret_cast<uint32_t*>(place) = tile.pairs[pair];
    }
}

// Four neighbouring lanes share each row.
DEVICE float row_sum(float value) {
    value += __shfl_xor_sync(~0u, value, 1);
    return value + __shfl_xor_sync(~0u, value, 2);
}

DEVICE float row_max(float value) {
    value = fmaxf(value, __shfl_xor_sync(~0u, value, 1));
    return fmaxf(value, __shfl_xor_sync(~0u, value, 2));
}
