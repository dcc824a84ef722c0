vliw5_library(isa USES vliw5_support FOLDERS containers)
