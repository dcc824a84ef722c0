find_package(tomlplusplus REQUIRED GLOBAL)
vliw5_library(config LIGHT USES vliw5_support PRIVATE tomlplusplus::tomlplusplus)
vliw5_embed(vliw5_config chip_files chips/*.toml)
