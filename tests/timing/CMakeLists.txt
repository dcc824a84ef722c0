vliw5_test(timing vliw5_core vliw5_highway)
vliw5_pytest(timing_from_python PACKAGE)
