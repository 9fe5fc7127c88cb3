#pragma once

#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"

// The package of a distribution that a file belongs to, and what its place there says.
namespace ldwhy {

// Null unless the system's package manager installs the file.
const Product* product_of(const Subject& subject);
// Where neither the loader nor a shell looks.
bool lies_apart(const Subject& subject);
// Any program may have one of these built in, and give its modules further functions.
bool is_for_embedded_language(const Subject& subject);

// By their letters alone, as apr-util-1 and libaprutil-1.so.0 are.
bool are_namesakes(std::string_view one, std::string_view other);
bool is_named_for_folder(const Subject& subject, std::string_view name);

Surroundings surroundings_of(const Subject& subject, const Lack& lack);

}  // namespace ldwhy
