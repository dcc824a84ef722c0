#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What sets the generations apart, beyond their opcodes. Code asks for one of these, and not for a generation.
namespace vliw5::isa {

// The encoding of the machine code. RV670 is r600.
enum class Generation : uint8_t { r600, r700, evergreen, cayman };
constexpr int generation_count = 4;

// The defaults are R600's.
struct Features {
  // ALU clauses.
  bool t_word = true;                // A bundle may end with a fifth instruction, for slot t.
  bool fog_merge = true;             // It takes a bit from the opcode of a two-source instruction.
  bool constant_file = true;         // C0 to C255. Later chips use those selects for kcache windows and parameters.
  bool constants_by_halves = false;  // A bundle reads two halves of constants, and not four components.
  int kcache_windows = 2;            // For each clause.
  bool shared_registers = false;     // Between the wavefronts of a SIMD.
  bool one_ar = false;               // AR has only an x.
  bool state_sources = false;        // The clock, the active mask and the hardware's ids.
  bool radians = true;               // SIN and COS take them, and not turns.
  bool float_modes = false;          // A program chooses its rounding, and whether to keep denormals.
  bool rounding_conversion = false;  // In a vector slot, FLT_TO_INT follows the rounding mode.
  bool mask_ops = false;             // A predicate op says itself whether failing lanes break or continue.
  bool mova_destinations = false;    // MOVA_INT also loads the CF index registers and CLAUSE_GLOBAL.
  bool lds_allocation_sources = false;

  // Control flow.
  bool wide_cf_fields = false;  // Evergreen's layout of CF words, where COUNT serves for CALL_COUNT.
  bool end_bit = true;          // Without it, the instruction END ends a program.
  bool whole_quad_bit = true;   // Of plain CF words. Without it, pushes and pops have _WQM forms.
  int stack_margin = 2;         // Sub-entries beyond the manual's count, once anything is pushed.

  // Memory.
  int fetch_clause_instructions = 8;
  bool cf_memory_reads = true;              // A CF instruction reads memory, and no write is acknowledged.
  bool buffer_views = false;                // IL's raw and structured buffers.
  bool alternate_constants = false;         // ALT_CONST.
  bool buffers_in_texture_clauses = false;  // Compilers read buffers through the texture cache.
  bool indexed_resources = false;           // The CF index registers choose among buffers, textures and samplers.
  bool texture_modifiers = false;           // INST_MOD: fine gradients, and the channel of a gather.
  bool mega_fetch = true;                   // Without it, a buffer read has fields for structures and for the LDS.
  bool vertex_cache = true;
  bool banked_lds = false;  // An LDS, if there is one, is of LdsKind::banked.
  bool gds = false;
  bool rats = false;          // Writable surfaces, with atomics and the CompletePath.
  int comparand_channel = 3;  // Of a RAT's compare and exchange.
};

constexpr std::array<Features, generation_count> features_by_generation = [] {
  const Features r600;

  Features r700 = r600;
  r700.fog_merge = false;
  r700.constants_by_halves = true;
  r700.shared_registers = true;
  r700.radians = false;
  r700.fetch_clause_instructions = 16;
  r700.cf_memory_reads = false;
  r700.buffer_views = true;
  r700.alternate_constants = true;

  Features evergreen = r700;
  evergreen.constant_file = false;
  evergreen.kcache_windows = 4;
  evergreen.one_ar = true;
  evergreen.state_sources = true;
  evergreen.float_modes = true;
  evergreen.rounding_conversion = true;
  evergreen.wide_cf_fields = true;
  evergreen.stack_margin = 1;
  evergreen.buffers_in_texture_clauses = true;
  evergreen.indexed_resources = true;
  evergreen.texture_modifiers = true;
  evergreen.banked_lds = true;
  evergreen.gds = true;
  evergreen.rats = true;

  Features cayman = evergreen;  // ACCEG 4.1, and CM's preface.
  cayman.t_word = false;
  cayman.mask_ops = true;
  cayman.mova_destinations = true;
  cayman.lds_allocation_sources = true;
  cayman.end_bit = false;
  cayman.whole_quad_bit = false;
  cayman.stack_margin = 2;
  cayman.mega_fetch = false;
  cayman.vertex_cache = false;
  cayman.comparand_channel = 2;  // See docs/conformance.md.

  return std::array{r600, r700, evergreen, cayman};
}();

constexpr const Features& features(Generation generation) {
  return features_by_generation[static_cast<size_t>(generation)];
}

}  // namespace vliw5::isa
