# A part of libvliw5, so that a program which loads both drivers has one set of cards and one clock.
vliw5_library(drivers LIGHT USES vliw5_analysis PRIVATE ${CMAKE_DL_LIBS})
