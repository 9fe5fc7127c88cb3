// Random values of the types that test_wire.py generates. With WITH_DMLC each is held against dmlc.
// Prints a digest of each type's bytes, for comparison between machines.
#pragma once

#ifdef WITH_DMLC
#include <dmlc/memory_io.h>
#endif

#include <cstdlib>
#include <iostream>
#include <ldwhy/wire.hpp>
#include <random>
#include <sstream>

namespace wire = ldwhy::wire;
using Random = std::mt19937_64;

template <class T, class = void>
constexpr bool is_struct = false;
template <class T>
constexpr bool is_struct<T, std::void_t<decltype(&T::is_generated)>> = true;
template <class T, class = void>
constexpr bool is_pair = false;
template <class T>
constexpr bool is_pair<T, std::void_t<typename T::first_type>> = true;
template <class T, class = void>
constexpr bool grows = false;
template <class T>
constexpr bool grows<T, std::void_t<typename T::allocator_type>> = true;

template <class T>
void fill(Random& random, T& value, bool is_outermost = false) {
  if constexpr (std::is_same_v<T, bool>) {
    value = random() % 2;
  } else if constexpr (std::is_floating_point_v<T>) {
    // Few enough bits to be exact on any machine.
    value = static_cast<T>(static_cast<std::int32_t>(random()) / 256) / 64;
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(random());
  } else if constexpr (is_struct<T>) {
    std::apply([&](auto&... field) { (fill(random, field), ...); }, value.ldwhy_wire_fields());
  } else if constexpr (is_pair<T>) {
    fill(random, const_cast<std::remove_const_t<typename T::first_type>&>(value.first));
    fill(random, value.second);
  } else if constexpr (grows<T>) {
    const std::uint64_t most = is_outermost && random() % 20 == 0 ? 3000 : 4;
    for (std::uint64_t left = random() % most; left > 0; --left) {
      typename T::value_type element{};
      fill(random, element);
      value.insert(value.end(), element);
    }
  } else {
    for (auto& element : value) fill(random, element);
  }
}

inline void require(bool condition, const char* type, const char* problem) {
  if (condition) return;
  std::cerr << type << ": " << problem << '\n';
  std::exit(1);
}

#ifdef WITH_DMLC
// dmlc leaves garbage in padding. That it can read our bytes shows that nothing else differs.
template <class T>
void hold_against_dmlc(const char* type, const T& value, std::string ours) {
  std::string theirs;
  dmlc::MemoryStringStream sink(&theirs), source(&ours);
  static_cast<dmlc::Stream&>(sink).Write(value);
  require(ours.size() == theirs.size(), type, "the sizes differ");
  for (size_t i = 0; i < ours.size(); ++i)
    require(ours[i] == theirs[i] || ours[i] == 0, type, "a byte differs");
  T copy{};
  require(static_cast<dmlc::Stream&>(source).Read(&copy) && copy == value, type, "dmlc misreads our bytes");
  std::istringstream in(theirs);
  require(wire::read<T>(in) == value, type, "we misread dmlc's bytes");
}
#endif

template <class T>
void examine(const char* type, std::uint64_t seed) {
  Random random(seed);
  std::uint64_t digest = 0;
  for (int round = 0; round < 50; ++round) {
    T value{};
    fill(random, value, true);
    std::stringstream stream;
    wire::write(stream, value);
    const std::string bytes = stream.str();
    require(wire::read<T>(stream) == value && stream.peek() == EOF, type, "it does not come back");
    for (const char byte : bytes) digest = digest * 1000003 + static_cast<unsigned char>(byte) + 1;
#ifdef WITH_DMLC
    hold_against_dmlc(type, value, bytes);
#endif
    const auto length = static_cast<size_t>(random() % bytes.size());
    std::istringstream cut(bytes.substr(0, length));
    try {
      wire::read<T>(cut);
      require(false, type, "a part passes for the whole");
    } catch (const wire::Error& error) {
      require(error.offset() <= length, type, "the error lies past the end");
    }
  }
  std::cout << digest << ' ' << type << '\n';
}
