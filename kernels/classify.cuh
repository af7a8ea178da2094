// logits = states × classifier + bias, in fp32, with `outputs` tags in a row.
//
// `matrices` has a strip for each 16 tags, and `vectors` is the bias. Zeros fill both to whole stages.
#pragma once

#include "states.cuh"
#include "weights.cuh"

template <int HIDDEN>
DEVICE void classify(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    const int tags = model.outputs;
    Operand states[HIDDEN / TILE];
    load_states<HIDDEN>(states, buffers.states);
    stream_weights<HIDDEN>(model.matrices, (tags + TILE - 1) / TILE, [&](int first, const Strip<HIDDEN>* strips) {
        for (int strip = 0; strip < STAGE_STRIPS && (first + strip) * TILE < tags; ++strip) {
            Sums sums = broadcast(model.vectors + (first + strip) * TILE);
            strips[strip].gather(sums, states);
            EACH (pair, PAIRS) {
                float* row = buffers.logits + size_t(warps_first_token() + row_of(pair)) * tags;
                const int tag = (first + strip) * TILE + column_of(pair);
                if (tag < tags) row[tag] = sums.pairs[pair].x;
                if (tag + 1 < tags) row[tag + 1] = sums.pairs[pair].y;
            }
        }
    });
}
