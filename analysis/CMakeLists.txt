vliw5_library(analysis LIGHT USES vliw5_sim FOLDERS code debug page traces)
vliw5_embed(vliw5_analysis page_files page/assets/*)
