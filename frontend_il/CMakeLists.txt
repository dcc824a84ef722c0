vliw5_library(frontend_il BY_FOLDER USES vliw5_compiler FOLDERS parse lower write)
