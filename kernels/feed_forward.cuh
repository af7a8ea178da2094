// states = norm(states + gelu(states × expand + bias) × contract + bias)
//
// The wide activation is made and used up 16 columns at a time, and never leaves the registers.
// For each 16 of the `outputs` wide columns, `matrices` has the strip that makes them and the strip
// that reads them. `vectors` is the norm, the bias of `contract`, then that of `expand`.
#pragma once

#include "states.cuh"
#include "weights.cuh"

// With the error function of Abramowitz and Stegun, 7.1.26, which is within 2e-7 and has no branch.
DEVICE float gelu(float x) {
    const float t = __fdividef(1.0f, 1.0f + 0.23164189f * fabsf(x));
    const float series = t * (0.2548296f + t * (-0.2844967f + t * (1.4214137f + t * (-1.453152f + t * 1.0614054f))));
    return fmaxf(x, 0.0f) - 0.5f * fabsf(x) * series * exp2f(-0.72134752f * x * x);
}

// sums += gelu(states × expand + bias) × contract, over `width` wide columns from `first_column` on.
template <int HIDDEN>
DEVICE void add_wide_columns(Sums (&sums)[HIDDEN / TILE], const Operand (&states)[HIDDEN / TILE], Parameters model,
                             int first_column, int width) {
    const float* bias = model.vectors + NORM_FLOATS<HIDDEN> + HIDDEN + first_column;
    const Half* matrices = model.matrices + 2 * first_column * HIDDEN;
    stream_weights<HIDDEN>(matrices, 2 * width / TILE, [&](int first, const Strip<HIDDEN>* strips) {
        EACH (couple, STAGE_STRIPS / 2) {
            Sums wide = broadcast(bias + (first / 2 + couple) * TILE);
            strips[2 * couple].gather(wide, states);
            EACH (pair, PAIRS) wide.pairs[pair] = {gelu(wide.pairs[pair].x), gelu(wide.pairs[pair].y)};
            strips[2 * couple + 1].scatter(sums, rounded(wide));
        }
    });
}

template <int HIDDEN>
DEVICE void feed_forward(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    Operand states[HIDDEN / TILE];
    load_states<HIDDEN>(states, buffers.states);
    Sums sums[HIDDEN / TILE];
    start_with_bias_and_states(sums, model.vectors + NORM_FLOATS<HIDDEN>, states);
    add_wide_columns<HIDDEN>(sums, states, model, 0, model.outputs);
    normalise_into_states<HIDDEN>(sums, model.vectors, buffers.states);
}
