// states = norm(token embedding + type embedding + position embedding)
//
// `matrices` is the token embeddings, then the type embeddings, row-major. `vectors` is the norm, then the
// position embeddings.
#pragma once

#include "states.cuh"

template <int HIDDEN>
DEVICE void embed(Parameters model, Buffers buffers) {
    if (buffers.block_is_idle()) return;
    Sums sums[HIDDEN / TILE];
    EACH (pair, PAIRS) {
        const int index = warps_first_token() + row_of(pair);
        const Token token = index < buffers.batch->tokens ? *buffers.batch->token(index) : Token{};
        const Half* word = model.matrices + token.id * HIDDEN + column_of(pair);
        const Half* type = model.matrices + token.type * HIDDEN + column_of(pair);
        const float* place = model.vectors + NORM_FLOATS<HIDDEN> + token.position * HIDDEN + column_of(pair);
        EACH (tile, HIDDEN / TILE) {
            const float2 a = to_floats(*reinterpret_cast<const uint32_t*>(word + tile * TILE));
            const float2 b = *reinterpret_cast<const float2*>(place + tile * TILE);
            const float2 c = to_floats(*reinterpret_cast<const uint32_t*>(type + tile * TILE));
            sums[tile].pairs[pair] = {a.x + (b.x + c.x), a.y + (b.y + c.y)};
        }
    }
    normalise_into_states<HIDDEN>(sums, model.vectors, buffers.states);
}
