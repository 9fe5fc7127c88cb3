#pragma once

#include <string_view>

// The words that programmers everywhere make names of. Such a name points to no library in particular.
namespace ldwhy {

// hash_insert, getVersion, crc32.
bool has_only_stock_words(std::string_view name);
bool starts_with_stock_word(std::string_view name);

}  // namespace ldwhy
