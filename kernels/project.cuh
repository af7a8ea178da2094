// projections = states × (queries | keys | values) + bias
//
// `matrices` has a strip for each 16 outputs, and `vectors` is the bias.
#pragma once

#include "states.cuh"
#include "weights.cuh"

template <int HIDDEN>
DEVICE void project(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    Operand states[HIDDEN / TILE];
    load_states<HIDDEN>(states, buffers.states);
    Half* rows = buffers.projections + warps_first_token() * 3 * HIDDEN;
    stream_weights<HIDDEN>(model.matrices, 3 * HIDDEN / TILE, [&](int first, const Strip<HIDDEN>* strips) {
        EACH (strip, STAGE_STRIPS) {
            const int column = (first + strip) * TILE;
            Sums sums = broadcast(model.vectors + column);
            strips[strip].gather(sums, states);
            store(rows + column, 3 * HIDDEN, rounded(sums));
        }
    });
}
