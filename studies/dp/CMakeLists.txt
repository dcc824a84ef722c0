vliw5_library(dp LIGHT USES vliw5_sim)
vliw5_embed(vliw5_dp dp_kernel_files kernels/*)
