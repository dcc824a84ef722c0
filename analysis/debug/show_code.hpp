#pragma once

#include "analysis/debug/stop.hpp"

// The replies that show where a wavefront is: in the code, and in its branches and loops. Each throws InputError for
// words that it does not know.
namespace vliw5::analysis {

Document show_position(const ProgramText& program, const exec::Inspection& launch, const Position& at);
Document show_listing(const ProgramText& program, const Position& at, Words words);
Document show_source(const ProgramText& program, const Position& at, Words words);
Document show_masks(const Position& at);
Document show_stack(const Position& at);

}  // namespace vliw5::analysis
