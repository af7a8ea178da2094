// Holds each kernel, at each hidden size, to the same operation in plain loops.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "kernel.h"
#include "slices.cuh"
#include "threads.h"

namespace {

using Row = std::vector<float>;
using Matrix = std::vector<Row>;

std::mt19937 dice;

Half narrow(float value) { return Half(to_halves({value, 0})); }
float widen(Half value) { return to_floats(value).x; }

// Of values that fp16 holds exactly.
Matrix random_matrix(int rows, int columns, float scale) {
    Matrix matrix(rows, Row(columns));
    for (Row& row : matrix)
        for (float& value : row) value = widen(narrow(std::uniform_real_distribution(-scale, scale)(dice)));
    return matrix;
}

struct Linear {
    // [output][input]
    Matrix weights;
    Row bias;

    Linear(int inputs, int outputs)
        : weights(random_matrix(outputs, inputs, 2 / std::sqrt(inputs))), bias(random_matrix(1, outputs, 1)[0]) {}

    Row operator()(const Row& input) const {
        Row output = bias;
        for (size_t o = 0; o < output.size(); ++o)
            for (size_t i = 0; i < input.size(); ++i) output[o] += weights[o][i] * input[i];
        return output;
    }
};

// One launch. Buffers are no larger than the kernels are promised, and NaN where nothing is put.
struct Trial {
    int hidden, tokens = 0, blocks;
    std::vector<int> lengths, batch = {0, 0};
    std::vector<Half> matrices, states, projections, context;
    Row vectors, logits;
    Matrix norm;
    std::string name;

    Trial(int hidden, std::vector<int> lengths)
        : hidden(hidden), lengths(lengths), norm(random_matrix(2, hidden, 1.5)) {
        for (int length : lengths)
            for (int position = 0; position < length; ++position)
                batch.insert(batch.end(), {int(dice() % 25), 25 + int(dice() % 5), position});
        for (int length : lengths) {
            for (int query = 0; query < length; query += TILE, ++batch[1])
                batch.insert(batch.end(), {tokens, length, query});
            tokens += length;
        }
        batch[0] = tokens;
        blocks = (tokens + BLOCK_TOKENS - 1) / BLOCK_TOKENS;
        states = context = std::vector<Half>(blocks * BLOCK_TOKENS * hidden, 0xffff);
        projections = std::vector<Half>(3 * states.size(), 0xffff);
    }

    Matrix fill(std::vector<Half>& buffer, int columns, float scale = 1.5) {
        const Matrix matrix = random_matrix(tokens, columns, scale);
        for (int at = 0; at < tokens * columns; ++at) buffer[at] = narrow(matrix[at / columns][at % columns]);
        return matrix;
    }

    void add_vector(const Row& row) { vectors.insert(vectors.end(), row.begin(), row.end()); }

    void add_norm() {
        for (const Row& row : {norm[0], norm[1], {0.05f, NAN}}) add_vector(row);
    }

    void add_strip(const Linear& linear, int first, bool of_outputs) {
        for (int other = 0; other < hidden; other += TILE)
            for (threadIdx.x = 0; threadIdx.x < LANES; ++threadIdx.x)
                for (int half = 0; half < 2 * PAIRS; ++half) {
                    const size_t output = (of_outputs ? first : other) + row_of(half / 2);
                    const size_t input = (of_outputs ? other : first) + column_of(half / 2) + half % 2;
                    matrices.push_back(output < linear.weights.size() ? narrow(linear.weights[output][input]) : 0);
                }
    }

    Row normalised_sum(Row row, const Row& other) const {
        double mean = 0, variance = 0;
        for (int at = 0; at < hidden; ++at) mean += (row[at] += other[at]) / hidden;
        for (float value : row) variance += (value - mean) * (value - mean) / hidden;
        for (int at = 0; at < hidden; ++at)
            row[at] = (row[at] - mean) / std::sqrt(variance + 0.05) * norm[0][at] + norm[1][at];
        return row;
    }

    void launch(const std::string& operation, int outputs = 0, int slices = 1) {
        name = operation + "_" + std::to_string(hidden);
        const Kernel kernel = find_kernel(name.c_str());
        matrices.shrink_to_fit(), vectors.shrink_to_fit(), batch.shrink_to_fit();
        // More blocks than there is work for; in attention, often fewer.
        run_grid((blocks + 1) * slices, operation == "attend" ? hidden / TILE * LANES : WARPS * LANES, [&] {
            kernel(matrices.data(), vectors.data(), outputs, batch.data(), states.data(), projections.data(),
                   context.data(), logits.data());
        });
    }

    template <class Value>
    void expect(const std::vector<Value>& buffer, int token, const Row& expected) const {
        for (size_t at = 0; at < expected.size(); ++at) {
            const Value raw = buffer[token * expected.size() + at];
            const float found = std::is_same_v<Value, Half> ? widen(raw) : raw;
            // fp16 rounds to one part in 2,048. Written so that NaN fails.
            if (std::abs(found - expected[at]) <= 2e-3 + 1e-3 * std::abs(expected[at])) continue;
            printf("%s: token %d, column %zu is %g, not %g\n", name.c_str(), token, at, found, expected[at]);
            exit(1);
        }
    }
};

void test_embed(Trial trial) {
    const Matrix words = random_matrix(30, trial.hidden, 1), places = random_matrix(512, trial.hidden, 1);
    for (const Row& row : words) std::transform(row.begin(), row.end(), std::back_inserter(trial.matrices), narrow);
    trial.add_norm();
    for (const Row& row : places) trial.add_vector(row);
    trial.launch("embed");
    for (int token = 0; token < trial.tokens; ++token) {
        const int* fields = &trial.batch[2 + 3 * token];
        Row typed_word = words[fields[0]];
        for (int at = 0; at < trial.hidden; ++at) typed_word[at] += words[fields[1]][at];
        trial.expect(trial.states, token, trial.normalised_sum(typed_word, places[fields[2]]));
    }
}

void test_project(Trial trial) {
    const Linear linear(trial.hidden, 3 * trial.hidden);
    const Matrix states = trial.fill(trial.states, trial.hidden);
    for (int first = 0; first < 3 * trial.hidden; first += TILE) trial.add_strip(linear, first, true);
    trial.add_vector(linear.bias);
    trial.launch("project");
    for (int token = 0; token < trial.tokens; ++token) trial.expect(trial.projections, token, linear(states[token]));
}

void test_attend(Trial trial) {
    const int hidden = trial.hidden;
    const Matrix rows = trial.fill(trial.projections, 3 * hidden, 3);
    trial.launch("attend");
    int start = 0;
    for (int length : trial.lengths) {
        for (int query = start; query < start + length; ++query) {
            Row context(hidden);
            for (int head = 0; head < hidden; head += TILE) {
                double total = 0;
                for (int key = start; key < start + length; ++key) {
                    double score = 0;
                    for (int at = head; at < head + TILE; ++at) score += rows[query][at] * rows[key][hidden + at];
                    const double share = std::exp(score / std::sqrt(TILE));
                    total += share;
                    for (int at = head; at < head + TILE; ++at) context[at] += share * rows[key][2 * hidden + at];
                }
                for (int at = head; at < head + TILE; ++at) context[at] /= total;
            }
            trial.expect(trial.context, query, context);
        }
        start += length;
    }
}

void test_merge(Trial trial) {
    const Linear linear(trial.hidden, trial.hidden);
    const Matrix states = trial.fill(trial.states, trial.hidden), context = trial.fill(trial.context, trial.hidden);
    for (int first = 0; first < trial.hidden; first += TILE) trial.add_strip(linear, first, false);
    trial.add_norm();
    trial.add_vector(linear.bias);
    trial.launch("merge");
    for (int token = 0; token < trial.tokens; ++token) {
        trial.expect(trial.states, token, trial.normalised_sum(states[token], linear(context[token])));
    }
}

void test_feed_forward(Trial trial, int width) {
    const Linear expand(trial.hidden, width), contract(width, trial.hidden);
    const Matrix states = trial.fill(trial.states, trial.hidden);
    for (int first = 0; first < width; first += TILE) {
        trial.add_strip(expand, first, true);
        trial.add_strip(contract, first, false);
    }
    trial.add_norm();
    trial.add_vector(contract.bias);
    trial.add_vector(expand.bias);
    if (const int slices = width / SLICE_COLUMNS; slices > 1) {
        trial.projections = std::vector<Half>(slices * trial.states.size(), 0xffff);
        trial.launch("feed_slice", width, slices);
        trial.launch("join_slices", width);
    } else {
        trial.launch("feed_forward", width);
    }
    for (int token = 0; token < trial.tokens; ++token) {
        Row wide = expand(states[token]);
        for (float& x : wide) x *= 0.5 * (1 + std::erf(x / std::sqrt(2)));
        trial.expect(trial.states, token, trial.normalised_sum(states[token], contract(wide)));
    }
}

void test_classify(Trial trial, int tags) {
    const Linear linear(trial.hidden, tags);
    const Matrix states = trial.fill(trial.states, trial.hidden);
    const int padded = (tags + 63) / 64 * 64;
    for (int first = 0; first < padded; first += TILE) trial.add_strip(linear, first, true);
    trial.add_vector(linear.bias);
    trial.vectors.resize(padded);
    trial.logits = Row(trial.blocks * BLOCK_TOKENS * tags, NAN);
    trial.launch("classify", tags);
    for (int token = 0; token < trial.tokens; ++token) trial.expect(trial.logits, token, linear(states[token]));
}

}  // namespace

int main() {
    const std::vector<int> batches[] = {{1}, {15, 16, 17, 2, 31, 1, 33}, {64}, {3, 512, 47}};
    for (const std::vector<int>& lengths : batches) {
        for (int hidden : {64, 128}) {
            const Trial trial(hidden, lengths);
            test_embed(trial);
            test_project(trial);
            test_attend(trial);
            test_merge(trial);
            for (int width : {32, 160, 512}) test_feed_forward(trial, width);
            for (int tags : {1, 17, 67}) test_classify(trial, tags);
        }
    }
    std::vector<int> every_length(50);
    std::iota(every_length.begin(), every_length.end(), 1);
    test_attend(Trial(64, every_length));
    test_feed_forward(Trial(128, {19}), 3072);
}
