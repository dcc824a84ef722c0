vliw5_library(frontend_il USES vliw5_compiler FOLDERS parse lower write)
