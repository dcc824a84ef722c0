vliw5_library(kit LIGHT USES vliw5_dp)
vliw5_embed(vliw5_kit kit_files kit.c.in)
