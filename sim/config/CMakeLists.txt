find_package(tomlplusplus REQUIRED GLOBAL)
vliw5_library(config USES vliw5_support PRIVATE tomlplusplus::tomlplusplus)
vliw5_optimise_lightly(vliw5_config)
vliw5_embed(vliw5_config chip_files chips/*.toml)
