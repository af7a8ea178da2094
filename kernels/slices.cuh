// `feed_forward` in two launches, for a width that would take one warp too long over a lone address.
//
// `feed_slice` gives each slice of the wide columns to a block of its own, and `join_slices` adds up
// their shares. Both take the parameters of `feed_forward`, and a width of whole slices.
#pragma once

#include "feed_forward.cuh"

constexpr int SLICE_COLUMNS = 256;

// Where a lane keeps its part of one slice's share: in the projections, which attention has done with.
template <int HIDDEN>
DEVICE Operand* share(Buffers buffers, int token_block, int slice, int slices) {
    const size_t strip = (size_t(token_block) * WARPS + warp()) * slices + slice;
    return reinterpret_cast<Operand*>(buffers.projections) + strip * (HIDDEN / TILE) * LANES + lane();
}

template <int HIDDEN>
DEVICE void feed_slice(Parameters model, Buffers buffers) {
    const int slices = model.outputs / SLICE_COLUMNS, token_block = blockIdx.x / slices, slice = blockIdx.x % slices;
    if (buffers.block_is_idle(token_block)) return;
    Operand states[HIDDEN / TILE];
    load_states<HIDDEN>(states, buffers.states, token_block);
    Sums sums[HIDDEN / TILE] = {};
    add_wide_columns<HIDDEN>(sums, states, model, slice * SLICE_COLUMNS, SLICE_COLUMNS);
    EACH (tile, HIDDEN / TILE) share<HIDDEN>(buffers, token_block, slice, slices)[tile * LANES] = rounded(sums[tile]);
}

template <int HIDDEN>
DEVICE void join_slices(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    const int slices = model.outputs / SLICE_COLUMNS;
    Operand tiles[HIDDEN / TILE];
    load_states<HIDDEN>(tiles, buffers.states);
    Sums sums[HIDDEN / TILE];
    start_with_bias_and_states(sums, model.vectors + NORM_FLOATS<HIDDEN>, tiles);
#pragma unroll 2
    for (int slice = 0; slice < slices; ++slice) {
        EACH (tile, HIDDEN / TILE) tiles[tile] = share<HIDDEN>(buffers, blockIdx.x, slice, slices)[tile * LANES];
        EACH (tile, HIDDEN / TILE) add(sums[tile], tiles[tile]);
    }
    normalise_into_states<HIDDEN>(sums, model.vectors, buffers.states);
}
