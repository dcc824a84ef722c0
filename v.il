il_cs_2_0
dcl_max_thread_per_group 256
dcl_raw_uav_id(0)
dcl_raw_uav_id(1)
dcl_lds_id(0) 1024
dcl_cb cb0[4]
dcl_literal l0, 0, 0, 0, 0
dcl_literal l1, 1, 4, 64, 0
dcl_literal l2, 2, 8, 128, 0
dcl_literal l3, 3, 12, 192, 0
dcl_literal l4, 4, 16, 256, 0
dcl_literal l5, 5, 20, 320, 0
dcl_literal l6, 6, 24, 384, 0
dcl_literal l7, 7, 28, 448, 0
dcl_literal l8, 8, 32, 512, 0
dcl_literal l9, 9, 36, 576, 0
dcl_literal l10, 10, 40, 640, 0
dcl_literal l11, 11, 44, 704, 0
dcl_literal l12, 12, 48, 768, 0
dcl_literal l13, 13, 52, 832, 0
dcl_literal l14, 14, 56, 896, 0
dcl_literal l15, 15, 60, 960, 0
dcl_literal l16, 16, 64, 1024, 0
dcl_literal l17, 17, 68, 1088, 0
dcl_literal l18, 18, 72, 1152, 0
dcl_literal l19, 19, 76, 1216, 0
dcl_literal l20, 20, 80, 1280, 0
dcl_literal l21, 21, 84, 1344, 0
dcl_literal l22, 22, 88, 1408, 0
dcl_literal l23, 23, 92, 1472, 0
dcl_literal l24, 24, 96, 1536, 0
dcl_literal l25, 25, 100, 1600, 0
dcl_literal l26, 26, 104, 1664, 0
dcl_literal l27, 27, 108, 1728, 0
dcl_literal l28, 28, 112, 1792, 0
dcl_literal l29, 29, 116, 1856, 0
dcl_literal l30, 30, 120, 1920, 0
dcl_literal l31, 31, 124, 1984, 0
dcl_literal l32, 32, 128, 2048, 0
dcl_literal l33, 33, 132, 2112, 0
dcl_literal l34, 34, 136, 2176, 0
dcl_literal l35, 35, 140, 2240, 0
dcl_literal l36, 36, 144, 2304, 0
dcl_literal l37, 37, 148, 2368, 0
dcl_literal l38, 38, 152, 2432, 0
dcl_literal l39, 39, 156, 2496, 0
dcl_literal l40, 40, 160, 2560, 0
dcl_literal l41, 41, 164, 2624, 0
dcl_literal l42, 42, 168, 2688, 0
dcl_literal l43, 43, 172, 2752, 0
dcl_literal l44, 44, 176, 2816, 0
dcl_literal l45, 45, 180, 2880, 0
dcl_literal l46, 46, 184, 2944, 0
dcl_literal l47, 47, 188, 3008, 0
dcl_literal l48, 48, 192, 3072, 0
dcl_literal l49, 49, 196, 3136, 0
dcl_literal l50, 50, 200, 3200, 0
dcl_literal l51, 51, 204, 3264, 0
dcl_literal l52, 52, 208, 3328, 0
dcl_literal l53, 53, 212, 3392, 0
dcl_literal l54, 54, 216, 3456, 0
dcl_literal l55, 55, 220, 3520, 0
dcl_literal l56, 56, 224, 3584, 0
dcl_literal l57, 57, 228, 3648, 0
dcl_literal l58, 58, 232, 3712, 0
dcl_literal l59, 59, 236, 3776, 0
dcl_literal l60, 60, 240, 3840, 0
dcl_literal l61, 61, 244, 3904, 0
dcl_literal l62, 62, 248, 3968, 0
dcl_literal l63, 63, 252, 4032, 0
dcl_literal l64, 64, 256, 4096, 0
dcl_literal l65, 65, 260, 4160, 0
dcl_literal l66, 66, 264, 4224, 0
dcl_literal l67, 67, 268, 4288, 0
dcl_literal l68, 68, 272, 4352, 0
dcl_literal l69, 69, 276, 4416, 0
dcl_literal l70, 70, 280, 4480, 0
dcl_literal l71, 71, 284, 4544, 0
dcl_literal l72, 72, 288, 4608, 0
dcl_literal l73, 73, 292, 4672, 0
dcl_literal l74, 74, 296, 4736, 0
dcl_literal l75, 75, 300, 4800, 0
dcl_literal l76, 76, 304, 4864, 0
dcl_literal l77, 77, 308, 4928, 0
dcl_literal l78, 78, 312, 4992, 0
dcl_literal l79, 79, 316, 5056, 0
dcl_literal l80, 80, 320, 5120, 0
dcl_literal l81, 81, 324, 5184, 0
dcl_literal l82, 82, 328, 5248, 0
dcl_literal l83, 83, 332, 5312, 0
dcl_literal l84, 84, 336, 5376, 0
dcl_literal l85, 85, 340, 5440, 0
dcl_literal l86, 86, 344, 5504, 0
dcl_literal l87, 87, 348, 5568, 0
dcl_literal l88, 88, 352, 5632, 0
dcl_literal l89, 89, 356, 5696, 0
dcl_literal l90, 90, 360, 5760, 0
dcl_literal l91, 91, 364, 5824, 0
dcl_literal l92, 92, 368, 5888, 0
dcl_literal l93, 93, 372, 5952, 0
dcl_literal l94, 94, 376, 6016, 0
dcl_literal l95, 95, 380, 6080, 0
dcl_literal l96, 96, 384, 6144, 0
dcl_literal l97, 97, 388, 6208, 0
dcl_literal l98, 98, 392, 6272, 0
dcl_literal l99, 99, 396, 6336, 0
dcl_literal l100, 100, 400, 6400, 0
dcl_literal l101, 101, 404, 6464, 0
dcl_literal l102, 102, 408, 6528, 0
dcl_literal l103, 103, 412, 6592, 0
dcl_literal l104, 104, 416, 6656, 0
dcl_literal l105, 105, 420, 6720, 0
dcl_literal l106, 106, 424, 6784, 0
dcl_literal l107, 107, 428, 6848, 0
dcl_literal l108, 108, 432, 6912, 0
dcl_literal l109, 109, 436, 6976, 0
dcl_literal l110, 110, 440, 7040, 0
dcl_literal l111, 111, 444, 7104, 0
dcl_literal l112, 112, 448, 7168, 0
dcl_literal l113, 113, 452, 7232, 0
dcl_literal l114, 114, 456, 7296, 0
dcl_literal l115, 115, 460, 7360, 0
dcl_literal l116, 116, 464, 7424, 0
dcl_literal l117, 117, 468, 7488, 0
dcl_literal l118, 118, 472, 7552, 0
dcl_literal l119, 119, 476, 7616, 0
dcl_literal l120, 120, 480, 7680, 0
dcl_literal l121, 121, 484, 7744, 0
dcl_literal l122, 122, 488, 7808, 0
dcl_literal l123, 123, 492, 7872, 0
dcl_literal l124, 124, 496, 7936, 0
dcl_literal l125, 125, 500, 8000, 0
dcl_literal l126, 126, 504, 8064, 0
dcl_literal l127, 127, 508, 8128, 0
dcl_literal l128, 128, 512, 8192, 0
dcl_literal l129, 129, 516, 8256, 0
dcl_literal l130, 130, 520, 8320, 0
dcl_literal l131, 131, 524, 8384, 0
dcl_literal l132, 132, 528, 8448, 0
dcl_literal l133, 133, 532, 8512, 0
dcl_literal l134, 134, 536, 8576, 0
dcl_literal l135, 135, 540, 8640, 0
dcl_literal l136, 136, 544, 8704, 0
dcl_literal l137, 137, 548, 8768, 0
dcl_literal l138, 138, 552, 8832, 0
dcl_literal l139, 139, 556, 8896, 0
dcl_literal l140, 140, 560, 8960, 0
dcl_literal l141, 141, 564, 9024, 0
dcl_literal l142, 142, 568, 9088, 0
dcl_literal l143, 143, 572, 9152, 0
dcl_literal l144, 144, 576, 9216, 0
dcl_literal l145, 145, 580, 9280, 0
dcl_literal l146, 146, 584, 9344, 0
dcl_literal l147, 147, 588, 9408, 0
dcl_literal l148, 148, 592, 9472, 0
dcl_literal l149, 149, 596, 9536, 0
dcl_literal l150, 150, 600, 9600, 0
dcl_literal l151, 151, 604, 9664, 0
dcl_literal l152, 152, 608, 9728, 0
dcl_literal l153, 153, 612, 9792, 0
dcl_literal l154, 154, 616, 9856, 0
dcl_literal l155, 155, 620, 9920, 0
dcl_literal l156, 156, 624, 9984, 0
dcl_literal l157, 157, 628, 10048, 0
dcl_literal l158, 158, 632, 10112, 0
dcl_literal l159, 159, 636, 10176, 0
dcl_literal l160, 160, 640, 10240, 0
dcl_literal l161, 161, 644, 10304, 0
dcl_literal l162, 162, 648, 10368, 0
dcl_literal l163, 163, 652, 10432, 0
dcl_literal l164, 164, 656, 10496, 0
dcl_literal l165, 165, 660, 10560, 0
dcl_literal l166, 166, 664, 10624, 0
dcl_literal l167, 167, 668, 10688, 0
dcl_literal l168, 168, 672, 10752, 0
dcl_literal l169, 169, 676, 10816, 0
dcl_literal l170, 170, 680, 10880, 0
dcl_literal l171, 171, 684, 10944, 0
dcl_literal l172, 172, 688, 11008, 0
dcl_literal l173, 173, 692, 11072, 0
dcl_literal l174, 174, 696, 11136, 0
dcl_literal l175, 175, 700, 11200, 0
dcl_literal l176, 176, 704, 11264, 0
dcl_literal l177, 177, 708, 11328, 0
dcl_literal l178, 178, 712, 11392, 0
dcl_literal l179, 179, 716, 11456, 0
dcl_literal l180, 180, 720, 11520, 0
dcl_literal l181, 181, 724, 11584, 0
dcl_literal l182, 182, 728, 11648, 0
dcl_literal l183, 183, 732, 11712, 0
dcl_literal l184, 184, 736, 11776, 0
dcl_literal l185, 185, 740, 11840, 0
dcl_literal l186, 186, 744, 11904, 0
dcl_literal l187, 187, 748, 11968, 0
dcl_literal l188, 188, 752, 12032, 0
dcl_literal l189, 189, 756, 12096, 0
dcl_literal l190, 190, 760, 12160, 0
dcl_literal l191, 191, 764, 12224, 0
dcl_literal l192, 192, 768, 12288, 0
dcl_literal l193, 193, 772, 12352, 0
dcl_literal l194, 194, 776, 12416, 0
dcl_literal l195, 195, 780, 12480, 0
dcl_literal l196, 196, 784, 12544, 0
dcl_literal l197, 197, 788, 12608, 0
dcl_literal l198, 198, 792, 12672, 0
dcl_literal l199, 199, 796, 12736, 0
dcl_literal l200, 200, 800, 12800, 0
dcl_literal l201, 201, 804, 12864, 0
dcl_literal l202, 202, 808, 12928, 0
dcl_literal l203, 203, 812, 12992, 0
dcl_literal l204, 204, 816, 13056, 0
dcl_literal l205, 205, 820, 13120, 0
dcl_literal l206, 206, 824, 13184, 0
dcl_literal l207, 207, 828, 13248, 0
dcl_literal l208, 208, 832, 13312, 0
dcl_literal l209, 209, 836, 13376, 0
dcl_literal l210, 210, 840, 13440, 0
dcl_literal l211, 211, 844, 13504, 0
dcl_literal l212, 212, 848, 13568, 0
dcl_literal l213, 213, 852, 13632, 0
dcl_literal l214, 214, 856, 13696, 0
dcl_literal l215, 215, 860, 13760, 0
dcl_literal l216, 216, 864, 13824, 0
dcl_literal l217, 217, 868, 13888, 0
dcl_literal l218, 218, 872, 13952, 0
dcl_literal l219, 219, 876, 14016, 0
dcl_literal l220, 220, 880, 14080, 0
dcl_literal l221, 221, 884, 14144, 0
dcl_literal l222, 222, 888, 14208, 0
dcl_literal l223, 223, 892, 14272, 0
dcl_literal l224, 224, 896, 14336, 0
dcl_literal l225, 225, 900, 14400, 0
dcl_literal l226, 226, 904, 14464, 0
dcl_literal l227, 227, 908, 14528, 0
dcl_literal l228, 228, 912, 14592, 0
dcl_literal l229, 229, 916, 14656, 0
dcl_literal l230, 230, 920, 14720, 0
dcl_literal l231, 231, 924, 14784, 0
dcl_literal l232, 232, 928, 14848, 0
dcl_literal l233, 233, 932, 14912, 0
dcl_literal l234, 234, 936, 14976, 0
dcl_literal l235, 235, 940, 15040, 0
dcl_literal l236, 236, 944, 15104, 0
dcl_literal l237, 237, 948, 15168, 0
dcl_literal l238, 238, 952, 15232, 0
dcl_literal l239, 239, 956, 15296, 0
dcl_literal l240, 240, 960, 15360, 0
dcl_literal l241, 241, 964, 15424, 0
dcl_literal l242, 242, 968, 15488, 0
dcl_literal l243, 243, 972, 15552, 0
dcl_literal l244, 244, 976, 15616, 0
dcl_literal l245, 245, 980, 15680, 0
dcl_literal l246, 246, 984, 15744, 0
dcl_literal l247, 247, 988, 15808, 0
dcl_literal l248, 248, 992, 15872, 0
dcl_literal l249, 249, 996, 15936, 0
dcl_literal l250, 250, 1000, 16000, 0
dcl_literal l251, 251, 1004, 16064, 0
dcl_literal l252, 252, 1008, 16128, 0
dcl_literal l253, 253, 1012, 16192, 0
dcl_literal l254, 254, 1016, 16256, 0
dcl_literal l255, 255, 1020, 16320, 0
ishl r0.x, vTidInGrp.x, l4.x
whileloop
iadd r1.y, r0.x, cb0[0].y
iadd r2.x, r0.x, l0.z
uav_raw_load_id(1) r3, r2.x
mad r100.xyz_, r3, l1.x, r100
mad r101.xyz_, r3, l2.x, r101
mad r102.xyz_, r3, l3.x, r102
mad r103.xyz_, r3, l4.x, r103
mad r104.xyz_, r3, l5.x, r104
mad r105.xyz_, r3, l6.x, r105
mad r106.xyz_, r3, l7.x, r106
mad r107.xyz_, r3, l8.x, r107
mad r108.xyz_, r3, l9.x, r108
mad r109.xyz_, r3, l10.x, r109
mad r110.xyz_, r3, l11.x, r110
mad r111.xyz_, r3, l12.x, r111
mad r112.xyz_, r3, l13.x, r112
mad r113.xyz_, r3, l14.x, r113
mad r114.xyz_, r3, l15.x, r114
mad r115.xyz_, r3, l16.x, r115
mad r116.xyz_, r3, l17.x, r116
mad r117.xyz_, r3, l18.x, r117
mad r118.xyz_, r3, l19.x, r118
mad r119.xyz_, r3, l20.x, r119
iadd r1.x, r1.x, l1.x
ilt r1.z, r1.x, cb0[0].x
if_logicalz r1.z
break
endif
mov r0.x, r1.y
endloop
mov g[r1.x+0], r100
mov g[r1.x+1], r101
mov g[r1.x+2], r102
mov g[r1.x+3], r103
mov g[r1.x+4], r104
mov g[r1.x+5], r105
mov g[r1.x+6], r106
mov g[r1.x+7], r107
mov g[r1.x+8], r108
mov g[r1.x+9], r109
mov g[r1.x+10], r110
mov g[r1.x+11], r111
mov g[r1.x+12], r112
mov g[r1.x+13], r113
mov g[r1.x+14], r114
mov g[r1.x+15], r115
mov g[r1.x+16], r116
mov g[r1.x+17], r117
mov g[r1.x+18], r118
mov g[r1.x+19], r119
end
