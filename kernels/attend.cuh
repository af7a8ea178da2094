// context = softmax(queries × keys / 4) × values, within each sequence and each head of 16.
//
// A block takes a query tile, with a warp for each head. Tiles start where their sequence does, so a
// result does not depend on where the sequence lies in the batch.
#pragma once

#include "arguments.cuh"

// The softmax is kept up to date as the keys go by, so no length needs more room than one tile.
template <int HIDDEN>
DEVICE void attend_one_head(QueryTile work, Buffers buffers) {
    constexpr int STRIDE = 3 * HIDDEN;
    constexpr float SCALE_IN_BITS = 0.25f * 1.44269504f;
    const Half* head = buffers.projections + work.sequence_start * STRIDE + warp() * TILE;
    const int rows = work.sequence_length - work.first_query;
    const Operand queries = load(head + work.first_query * STRIDE, STRIDE, rows);

    Sums context = {};
    // Of the two rows that a lane has a part of.
    float highest[2] = {-INFINITY, -INFINITY}, totals[2] = {};
    for (int first_key = 0; first_key < work.sequence_length; first_key += TILE) {
        const int keys = work.sequence_length - first_key;
        Sums scores = {};
        multiply(scores, queries, load(head + first_key * STRIDE + HIDDEN, STRIDE, keys));
        float peaks[2] = {highest[0], highest[1]};
        EACH (pair, PAIRS) {
            float2& score = scores.pairs[pair];
            score.x = column_of(pair) < keys ? score.x * SCALE_IN_BITS : -INFINITY;
            score.y = column_of(pair) + 1 < keys ? score.y * SCALE_IN_BITS : -INFINITY;
            peaks[pair % 2] = fmaxf(peaks[pair % 2], fmaxf(score.x, score.y));
        }
        float fading[2];
        EACH (row, 2) {
            const float peak = row_max(peaks[row]);
            fading[row] = exp2f(highest[row] - peak);
            totals[row] *= fading[row];
            highest[row] = peak;
        }
        EACH (pair, PAIRS) {
            float2& score = scores.pairs[pair];
            score = {exp2f(score.x - highest[pair % 2]), exp2f(score.y - highest[pair % 2])};
            totals[pair % 2] += score.x + score.y;
            context.pairs[pair].x *= fading[pair % 2];
            context.pairs[pair].y *= fading[pair % 2];
        }
        multiply(context, rounded(scores), load_transposed(head + first_key * STRIDE + 2 * HIDDEN, STRIDE, keys));
    }

    float shares[2];
    EACH (row, 2) shares[row] = 1.0f / row_sum(totals[row]);
    EACH (pair, PAIRS) {
        context.pairs[pair].x *= shares[pair % 2];
        context.pairs[pair].y *= shares[pair % 2];
    }
    Half* corner = buffers.context + (work.sequence_start + work.first_query) * HIDDEN + warp() * TILE;
    store(corner, HIDDEN, rounded(context), rows);
}

template <int HIDDEN>
DEVICE void attend(Parameters, Buffers buffers) {
    for (int tile = blockIdx.x; tile < buffers.batch->query_tiles; tile += gridDim.x) {
        attend_one_head<HIDDEN>(*buffers.batch->query_tile(tile), buffers);
    }
}
