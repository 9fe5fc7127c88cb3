#pragma once

#include "support/text.hpp"

namespace ldwhy {

inline bool has_sqlite_magic(std::string_view bytes) { return bytes.starts_with("SQLite format 3"); }

// The bytes in one column of each row of a table, in no order. `log` is the write-ahead log, or empty.
// Throws FormatError.
Strings sqlite_column(std::string_view bytes, std::string_view log, std::string_view table, size_t column);

}  // namespace ldwhy
