#pragma once

#include <string>

// What may be posted in public.
namespace ldwhy {

// Without addresses, and the names of people and machines. `text` is printable lines.
std::string redacted(std::string_view text);

// For the banner of a compiler or a driver, which may say who built it, where, and from which repository.
// Elsewhere an @ belongs to a symbol's version or a folder's name.
std::string without_accounts(std::string_view banner);

// What may be said in public of the conda channel at `address`. No part of the address is copied, since any
// can be a secret: the result is made of the names of well-known channels.
std::string describe_channel(std::string_view address);

}  // namespace ldwhy
