#pragma once

#include "frontend_spirv/module.hpp"

// Arithmetic by Direct3D's rules, so that an expansion reads as its formula. A matrix is one Number, by columns.
namespace vliw5::spirv {

using il::AtomicUpdate, il::literal, il::Word, il::Words;

// Every Number of a shader is written to one of these.
struct Arithmetic : il::Writer {
  // The factors of each product of floats in this block. Adding one makes a multiply-add, as Direct3D's compiler does.
  std::map<std::pair<std::string, uint32_t>, std::pair<Word, Word>> products;
  bool precise = false;  // The instruction under way may not become part of one.
};

// The value that every element has, if they are one literal float.
std::optional<float> known(In a);

Number operator+(In a, In b);
Number operator-(In a, In b);
Number operator*(In a, In b);
Number operator/(In a, In b);
Number remainder(In a, In b);  // With the dividend's sign.
Number dot(In a, In b);

}  // namespace vliw5::spirv
