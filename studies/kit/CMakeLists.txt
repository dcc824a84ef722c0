vliw5_library(kit USES vliw5_dp)
vliw5_optimise_lightly(vliw5_kit)
vliw5_embed(vliw5_kit kit_files kit.c.in)
