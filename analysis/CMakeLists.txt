vliw5_library(analysis USES vliw5_sim FOLDERS code debug page traces)
vliw5_optimise_lightly(vliw5_analysis)
vliw5_embed(vliw5_analysis page_files page/assets/*)
