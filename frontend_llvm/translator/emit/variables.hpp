#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>

#include "frontend_llvm/translator/emit/context.hpp"
#include "frontend_llvm/translator/prepare/variables.hpp"

namespace vliw5::translator {

// Describes the source's variables, if the build options had -g. Each gets registers that nothing reads, so the machine
// code stays the same. frontend_il/lower/naming.cpp has the format.
class Variables {
 public:
  explicit Variables(Context& context);

  // Writes the assignments that come before the instruction. True if it is nothing but one.
  bool note(const llvm::Instruction& instruction);
  std::string comments() const;

 private:
  struct Variable {
    Words words;
    unsigned space = 0;  // That it points into.
  };

  bool is_users(const llvm::DILocalVariable& variable) const;
  void enter_scope(const llvm::DILocation& at);
  void assign(const VariablePart& part, const llvm::Instruction& at);
  bool is_known(const llvm::Value* value, const llvm::Instruction& at) const;
  std::string comment(const llvm::DILocalVariable& source, const Variable& variable) const;
  std::string comment(const llvm::GlobalVariable& variable) const;

  Context& context_;
  const llvm::DominatorTree dominators_;
  llvm::MapVector<const llvm::DILocalVariable*, Variable> variables_;
  llvm::DenseMap<const llvm::DIScope*, unsigned> last_lines_;
};

}  // namespace vliw5::translator
