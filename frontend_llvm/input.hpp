#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vliw5::opencl_c {

// A file that the source may include by this name.
struct Header {
  std::string name, text;
};

struct Input {
  std::string text;
  std::string path;     // Names the source in messages, and its folder is searched for includes. It may be empty.
  std::string options;  // As clBuildProgram takes them, or nvcc.
  std::string kernel;   // If the source has this one, the others are left out.
  std::vector<Header> headers;
};

// Any other source is OpenCL C.
bool names_cuda(std::string_view path);

std::string source_name(const Input& input);

// Clang reads standard input, so a directive before the text gives it the file's name.
std::string named_source(const Input& input);

// The option that lets clang find the headers beside the file, if it has a folder.
std::vector<std::string> own_folder(const Input& input);

}  // namespace vliw5::opencl_c
