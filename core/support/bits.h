// A bit array from which a word can be read at any position, aligned or not.
#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "support/buffer.h"

namespace voxpath {

static_assert(std::endian::native == std::endian::little, "bytes are read as parts of words");

// Returns a word whose lowest `count` bits are set, for a count from 1 to 64.
constexpr std::uint64_t low_bits(std::size_t count) { return ~std::uint64_t{0} >> (64 - count); }

// Calls visit(position) for each bit that is set, lowest first.
template <class Word, class Visit>
void for_each_bit(Word word, const Visit& visit) {
    for (; word != 0; word &= word - 1) visit(std::countr_zero(word));
}

class Bits {
public:
    // All bits begin clear. One spare word lets a read run past the last bit.
    explicit Bits(std::size_t size) : words_(Buffer<std::uint64_t>::zeroed(size / 64 + 2)) {}
    Bits(const Bits& other) : words_(other.words_.copy()) {}
    Bits(Bits&&) = default;
    Bits& operator=(const Bits&) = delete;
    Bits& operator=(Bits&&) = default;
    ~Bits() = default;

    bool operator[](std::size_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }
    void set(std::size_t index) { words_[index / 64] |= std::uint64_t{1} << index % 64; }
    void clear(std::size_t index) { words_[index / 64] &= ~(std::uint64_t{1} << index % 64); }
    void assign(std::size_t index, bool value) { value ? set(index) : clear(index); }

    void prefetch(std::size_t index) const { words_.prefetch(index / 64); }

    // The word that holds the bits from 64 * number on.
    [[nodiscard]] std::uint64_t& word(std::size_t number) { return words_[number]; }

    [[nodiscard]] std::uint32_t three_from(std::size_t first) const {
        assert(first / 64 + 1 < words_.size());
        std::uint16_t pair = 0;
        std::memcpy(&pair, reinterpret_cast<const std::byte*>(words_.data()) + first / 8, 2);
        return pair >> first % 8 & 7U;
    }

#ifdef VOXPATH_AVX2
    // Returns, for each of eight indices, a word whose lowest bit is that one.
    [[nodiscard]] VOXPATH_AVX2 EightWords eight_at(const std::array<std::uint32_t, 8>& at) const {
        EightWords indices;
        std::memcpy(&indices, at.data(), sizeof(indices));
        const __m256i words = _mm256_i32gather_epi32(reinterpret_cast<const int*>(words_.data()),
                                                     reinterpret_cast<__m256i>(indices / 32), 4);
        return reinterpret_cast<EightWords>(words) >> indices % 32;
    }
#endif

    [[nodiscard]] std::uint64_t word_from(std::size_t first) const {
        return words_[first / 64] >> first % 64 | spill_down(words_[first / 64 + 1], first % 64);
    }

    // Overwrites `count` bits, from 1 to 64. `word` must have no higher bit set.
    void write(std::size_t first, std::size_t count, std::uint64_t word) {
        const std::size_t shift = first % 64;
        std::uint64_t& low = words_[first / 64];
        std::uint64_t& high = words_[first / 64 + 1];
        low = (low & ~(low_bits(count) << shift)) | word << shift;
        high = (high & ~spill_up(low_bits(count), shift)) | spill_up(word, shift);
    }

    [[nodiscard]] std::uint64_t count() const {
        return with_best_instructions([this](auto) {
            std::uint64_t total = 0;
            for (std::size_t at = 0; at < words_.size(); ++at) total += std::popcount(words_[at]);
            return total;
        });
    }

private:
    // The bits that a shift carries into the adjacent word. They shift twice, since one shift by 64
    // is undefined.
    static std::uint64_t spill_down(std::uint64_t word, std::size_t shift) {
        return word << 1 << (63 - shift);
    }
    static std::uint64_t spill_up(std::uint64_t word, std::size_t shift) {
        return word >> 1 >> (63 - shift);
    }

    Buffer<std::uint64_t> words_;
};

}  // namespace voxpath
