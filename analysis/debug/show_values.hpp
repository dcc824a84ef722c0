#pragma once

#include "analysis/debug/scope.hpp"

// The replies that show data. Each throws InputError for words that it does not know.
namespace vliw5::analysis {

Document show_expression(const Scope& scope, Words words);
Document show_variables(const Scope& scope);
Document show_memory(const Scope& scope, Words words);
Document show_lds(const Scope& scope, Words words);

}  // namespace vliw5::analysis
