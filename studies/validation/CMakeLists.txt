vliw5_library(validation LIGHT USES vliw5_sim FOLDERS shoc)
vliw5_embed(vliw5_validation validation_tables silicon.csv left_out.csv)
