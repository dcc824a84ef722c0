; One radix-4 pass of Hillis and Steele's scan, channel by channel: o0 = the sum of this texel of i0 and the three that
; lie cb0[0].x texels apart before it. A row has 256 texels.
; The last pass also turns those sums into each word's exclusive sum, with the first values in i1.

; The texel at the place in0.x. Before the first, the row is negative, and the load gives zeros.
mdef(1)_out(1)_in(1)
dcl_literal l0, 0xFF, 8, 0, 0
iand r0.x, in0.x, l0.x
ishr r0.y, in0.x, l0.y
load_resource(0) out0, r0.xy00
mend

il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_output_generic o0
dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)_fmty(uint)_fmtz(uint)_fmtw(uint)
${last}dcl_resource_id(1)_type(2d,unnorm)_fmtx(uint)_fmty(uint)_fmtz(uint)_fmtw(uint)
dcl_cb cb0[1]
dcl_literal l0, 8, 0, 0, 0

ftoi r0.xy, vWinCoord0
load_resource(0) r2, r0.xy00
ishl r1.x, r0.y, l0.x
iadd r1.x, r1.x, r0.x
iadd r1.y, r1.x, cb0[0].x_neg(xyzw)
iadd r1.z, r1.y, cb0[0].x_neg(xyzw)
iadd r1.w, r1.z, cb0[0].x_neg(xyzw)
mcall(1) (r3), (r1.y)
mcall(1) (r4), (r1.z)
mcall(1) (r5), (r1.w)
iadd r2, r2, r3
iadd r4, r4, r5
iadd r2, r2, r4
${last}load_resource(1) r3, r0.xy00
${last}iadd r3, r3, r3.yzw0
${last}iadd r3, r3, r3.zw00
${last}iadd r2, r2, r2.yxwz
${last}iadd r2, r2, r2.zwxy
${last}iadd r2, r2, r3_neg(xyzw)
mov o0, r2
end
