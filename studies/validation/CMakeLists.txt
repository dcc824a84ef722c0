vliw5_library(validation USES vliw5_sim FOLDERS shoc)
vliw5_optimise_lightly(vliw5_validation)
vliw5_embed(vliw5_validation validation_tables silicon.csv left_out.csv)
