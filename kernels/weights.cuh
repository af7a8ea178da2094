// Streams an operation's weights through shared memory, a stage at a time, for a block's warps to share.
//
// The host stores them as `Operand`s, lane after lane, in the order in which they are used.
#pragma once

#include "arguments.cuh"

// A strip is 16 rows or columns of a matrix whose other side is the hidden size.
constexpr int STAGE_STRIPS = 4;

template <int HIDDEN>
struct Strip {
    static constexpr int TILES = HIDDEN / TILE;
    Operand tiles[TILES][LANES];

    // Adds all of the inputs to 16 of the outputs.
    DEVICE void gather(Sums& outputs, const Operand (&inputs)[TILES]) const {
        EACH (tile, TILES) multiply(outputs, inputs[tile], tiles[tile][lane()]);
    }

    // Adds 16 of the inputs to all of the outputs.
    DEVICE void scatter(Sums (&outputs)[TILES], const Operand& inputs) const {
        EACH (tile, TILES) multiply(outputs[tile], inputs, tiles[tile][lane()]);
    }
};

DEVICE void start_copy(Operand* shared, const Operand* global) {
#if __CUDA_ARCH__ >= 800
    cp_async_16_bytes(shared, global);
#else
    *shared = *global;
#endif
}

DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
    cp_async_wait_all();
#endif
}

// Calls `use(index of its first strip, its strips)` for each stage, while the next one arrives.
template <int HIDDEN, class Use>
DEVICE void stream_weights(const Half* matrices, int strips, Use use) {
    __shared__ Strip<HIDDEN> buffers[2][STAGE_STRIPS];
    constexpr int PIECES = STAGE_STRIPS * Strip<HIDDEN>::TILES * LANES, THREADS = WARPS * LANES;
    const auto fetch = [&](int stage) {
        const Operand* from = reinterpret_cast<const Operand*>(matrices) + stage * PIECES + threadIdx.x;
        Operand* to = reinterpret_cast<Operand*>(buffers[stage % 2]) + threadIdx.x;
        EACH (round, PIECES / THREADS) start_copy(to + round * THREADS, from + round * THREADS);
    };
    fetch(0);
#pragma unroll 1
    for (int stage = 0; stage * STAGE_STRIPS < strips; ++stage) {
        finish_copies();
        // This stage is now whole, and no warp still reads the buffer that the next one overwrites.
        __syncthreads();
        if ((stage + 1) * STAGE_STRIPS < strips) fetch(stage + 1);
        use(stage * STAGE_STRIPS, buffers[stage % 2]);
    }
}
