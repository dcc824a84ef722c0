find_path(VLIW5_SPIRV_HEADERS spirv/unified1/spirv.hpp REQUIRED DOC "From the package spirv-headers")

# The names of SPIR-V's numbers, for messages.
file(STRINGS ${VLIW5_SPIRV_HEADERS}/spirv/unified1/spirv.hpp names REGEX "^ +(Op|BuiltIn|ExecutionModel)[A-Z].* = [0-9]+,$")
list(TRANSFORM names REPLACE "^ +(Op|BuiltIn|ExecutionModel)(.+) = (.+)," "{\"\\1\", \"\\2\", \\3},\n")
string(JOIN "" names ${names})
file(CONFIGURE OUTPUT spirv_names.inc CONTENT "${names}")

# LIGHT, since the time goes to glslang and spirv-opt.
vliw5_library(frontend_spirv LIGHT USES vliw5_frontend_il FOLDERS emit)
target_include_directories(vliw5_frontend_spirv SYSTEM PRIVATE ${VLIW5_SPIRV_HEADERS} ${CMAKE_CURRENT_BINARY_DIR})
