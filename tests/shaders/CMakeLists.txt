vliw5_pytest(shaders PACKAGE)
