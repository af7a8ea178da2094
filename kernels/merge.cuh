// states = norm(states + context × attention output + bias)
//
// `matrices` has a strip for each 16 inputs. `vectors` is the norm, then the bias.
#pragma once

#include "states.cuh"
#include "weights.cuh"

template <int HIDDEN>
DEVICE void merge(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    constexpr int TILES = HIDDEN / TILE;
    Operand states[TILES];
    load_states<HIDDEN>(states, buffers.states);
    Sums sums[TILES];
    start_with_bias_and_states(sums, model.vectors + NORM_FLOATS<HIDDEN>, states);
    const Half* rows = buffers.context + warps_first_token() * HIDDEN;
    stream_weights<HIDDEN>(model.matrices, TILES, [&](int first, const Strip<HIDDEN>* strips) {
        EACH (strip, STAGE_STRIPS) strips[strip].scatter(sums, load(rows + (first + strip) * TILE, HIDDEN));
    });
    normalise_into_states<HIDDEN>(sums, model.vectors, buffers.states);
}
