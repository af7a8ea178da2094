// Reads a warp's tokens' states, and writes them back through layer norm.
#pragma once

#include "arguments.cuh"

template <int HIDDEN>
DEVICE void load_states(Operand (&tiles)[HIDDEN / TILE], const Half* states, int token_block = blockIdx.x) {
    const Half* rows = states + warps_first_token(token_block) * HIDDEN;
    EACH (tile, HIDDEN / TILE) tiles[tile] = load(rows + tile * TILE, HIDDEN);
}

// What a residual block's sums start from.
template <int TILES>
DEVICE void start_with_bias_and_states(Sums (&sums)[TILES], const float* bias, const Operand (&states)[TILES]) {
    EACH (tile, TILES) {
        sums[tile] = broadcast(bias + tile * TILE);
        add(sums[tile], states[tile]);
    }
}

// The gains, the biases, epsilon, and a spare that keeps what follows aligned.
template <int HIDDEN>
constexpr int NORM_FLOATS = 2 * HIDDEN + 2;

template <int HIDDEN>
DEVICE void normalise_into_states(Sums (&sums)[HIDDEN / TILE], const float* norm, Half* states) {
    constexpr int TILES = HIDDEN / TILE;
    // Of the two rows that a lane has a part of.
    float means[2] = {}, scales[2] = {};
    EACH (tile, TILES)
        EACH (pair, PAIRS) means[pair % 2] += sums[tile].pairs[pair].x + sums[tile].pairs[pair].y;
    EACH (row, 2) means[row] = row_sum(means[row]) / HIDDEN;
    EACH (tile, TILES)
        EACH (pair, PAIRS) {
            float2& value = sums[tile].pairs[pair];
            value = {value.x - means[pair % 2], value.y - means[pair % 2]};
            scales[pair % 2] += value.x * value.x + value.y * value.y;
        }
    EACH (row, 2) scales[row] = rsqrtf(row_sum(scales[row]) / HIDDEN + norm[2 * HIDDEN]);

    EACH (tile, TILES) {
        const Sums gains = broadcast(norm + tile * TILE);
        Sums result = broadcast(norm + HIDDEN + tile * TILE);
        EACH (pair, PAIRS) {
            result.pairs[pair].x += sums[tile].pairs[pair].x * scales[pair % 2] * gains.pairs[pair].x;
            result.pairs[pair].y += sums[tile].pairs[pair].y * scales[pair % 2] * gains.pairs[pair].y;
        }
        store(states + warps_first_token() * HIDDEN + tile * TILE, HIDDEN, rounded(result));
    }
}
