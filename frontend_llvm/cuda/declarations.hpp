#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend_llvm/cuda/tokens.hpp"

// An outline of a C++ file, from its punctuation alone: the types that host code uses are not known.
namespace vliw5::cuda {

using Tokens = std::span<const Token>;

struct Declaration {
  Tokens tokens;
  std::string scope;                    // Such as "outer::inner::".
  std::vector<std::string_view> names;  // That it declares. There may be more than that.
  std::vector<Tokens> host_members;     // The functions of a class that only the host can call.
  bool is_kernel = false, is_template = false;
  bool serves_device = false;    // Device code could use it.
  bool is_used_unnamed = false;  // Such as an operator.
};

// In order, with those inside namespaces. The namespaces' own tokens are in none of them.
std::vector<Declaration> declarations_of(Tokens tokens);

}  // namespace vliw5::cuda
