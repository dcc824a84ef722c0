vliw5_library(dp USES vliw5_sim)
vliw5_optimise_lightly(vliw5_dp)
vliw5_embed(vliw5_dp dp_kernel_files kernels/*)
