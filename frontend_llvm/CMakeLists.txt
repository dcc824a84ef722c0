vliw5_library(frontend_llvm LIGHT USES vliw5_frontend_il PRIVATE ${CMAKE_DL_LIBS} FOLDERS cuda)
vliw5_embed(vliw5_frontend_llvm cuda_headers cuda/*.cuh)

find_program(VLIW5_CLANG clang-19)
find_program(VLIW5_LLVM_CONFIG llvm-config-19)
if(VLIW5_LLVM_CONFIG)
  execute_process(COMMAND ${VLIW5_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT VLIW5_CLANG OR NOT EXISTS ${llvm}/include/llvm/IR/Module.h)
  message(WARNING "OpenCL C and CUDA are left out; they need the packages clang-19 and llvm-19-dev")
  return()
endif()

# The built-in functions, as bitcode inside the translator, with a module for each file.
file(GLOB parts CONFIGURE_DEPENDS library/*.cl)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS library/*.h)
set(tidy "function(sroa,early-cse,simplifycfg)")
set(passes "${tidy},always-inline,function(sroa,loop(loop-rotate,loop-unroll-full),instsimplify),${tidy},globaldce")
# A branch left here would draw work into its arms, and keep the elements of a vector from sharing bundles.
set(selects -phi-node-folding-threshold=20 -two-entry-phi-node-folding-threshold=20)
set(floats_options -cl-single-precision-constant)
set(modules "")
foreach(part IN LISTS parts)
  cmake_path(GET part STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${part} ${headers} VERBATIM
                     COMMAND ${VLIW5_CLANG} -target nvptx-- -nogpulib -cl-std=CL1.2 -Xclang -cl-ext=+all -O1
                             -Xclang -disable-llvm-passes -ffp-contract=off -fno-strict-aliasing -Wall -Werror
                             -Wno-unknown-cuda-version ${${name}_options} -emit-llvm -c ${part} -o ${name}.raw.bc
                     COMMAND ${llvm}/bin/opt -passes=${passes} ${selects} ${name}.raw.bc -o ${name}.bc)
  list(APPEND modules ${name}.bc)
endforeach()
set(library ${CMAKE_CURRENT_BINARY_DIR}/library.bc)
add_custom_command(OUTPUT ${library} DEPENDS ${modules} COMMAND ${llvm}/bin/llvm-cat -b ${modules} -o ${library})
set_source_files_properties(translator/library.cpp PROPERTIES OBJECT_DEPENDS ${library}
                            COMPILE_DEFINITIONS LIBRARY_BITCODE="${library}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS translator/*.cpp)
add_executable(vliw5-llvm ${sources})
vliw5_batch(vliw5-llvm)
target_include_directories(vliw5-llvm SYSTEM PRIVATE ${llvm}/include)
target_link_libraries(vliw5-llvm PRIVATE vliw5_frontend_il ${llvm}/lib/libLLVM.so)
# Its time goes in LLVM, whose headers must be compiled as its library was: without sanitizers.
target_compile_options(vliw5-llvm PRIVATE -O1 -fno-sanitize=all)
