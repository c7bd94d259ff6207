// BLAKE2s (RFC 7693) with a digest of eight bytes, which keys the stored word vectors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace laminer {

// `bytes` are at most 64, which is one block. The digest is read as a little-endian number.
inline uint64_t blake2s(std::u32string_view bytes) {
  static constexpr std::array<uint32_t, 8> kInitial{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  // Each round's order of the block's 16 words, a hexadecimal digit for each
  static constexpr uint64_t kOrders[] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                         0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                         0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                         0xa2847615fb9e3cd0};
  constexpr uint32_t kParameters = 0x01010008;  // sequential, no key, eight bytes

  std::array<uint32_t, 16> block{}, v{};
  bytes = bytes.substr(0, 64);
  for (size_t i = 0; i < bytes.size(); ++i) block[i / 4] |= (bytes[i] & 0xff) << i % 4 * 8;
  std::ranges::copy(kInitial, v.begin());
  std::ranges::copy(kInitial, v.begin() + 8);
  v[0] ^= kParameters;
  v[12] ^= static_cast<uint32_t>(bytes.size());
  v[14] = ~v[14];  // the last block

  for (uint64_t order : kOrders) {
    auto mix = [&](int a, int b, int c, int d) {
      for (auto [first, second] : {std::pair{16, 12}, std::pair{8, 7}}) {
        order = std::rotl(order, 4);
        v[a] += v[b] + block[order & 15];
        v[d] = std::rotr(v[d] ^ v[a], first);
        v[c] += v[d];
        v[b] = std::rotr(v[b] ^ v[c], second);
      }
    };
    mix(0, 4, 8, 12), mix(1, 5, 9, 13), mix(2, 6, 10, 14), mix(3, 7, 11, 15);
    mix(0, 5, 10, 15), mix(1, 6, 11, 12), mix(2, 7, 8, 13), mix(3, 4, 9, 14);
  }
  uint64_t low = kInitial[0] ^ kParameters ^ v[0] ^ v[8], high = kInitial[1] ^ v[1] ^ v[9];
  return high << 32 | low;
}

}  // namespace laminer
