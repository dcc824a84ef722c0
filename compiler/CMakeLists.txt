vliw5_library(compiler USES vliw5_isa FOLDERS ir expand passes backend debug)
