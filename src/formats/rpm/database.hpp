#pragma once

#include "support/text.hpp"

namespace ldwhy {

// The header of each package in rpm's database: rpmdb.sqlite, Berkeley DB's Packages, or ndb's Packages.db.
// `log` is SQLite's write-ahead log, if there is one. Throws FormatError.
Strings headers_in_rpm_database(std::string_view bytes, std::string_view log = "");

}  // namespace ldwhy
