; Takes each value of uav0 through cb0[0].y steps of the logistic map, whose rate is cb0[0].x, and puts it in uav1.
il_cs_2_0
; The other languages get the shapes of AMD's code by default.
;vliw5:CodeShapes = amd
dcl_num_thread_per_group 64
dcl_cb cb0[1]
dcl_raw_uav_id(0)
dcl_raw_uav_id(1)
dcl_literal l0, 0, 1, 2, 1.0
ishl r0.x, vAbsTidFlat.x, l0.z          ; The address, in bytes.
uav_raw_load_id(0) r1.x, r0.x
ilt r2.x, l0.x, cb0[0].y
if_logicalnz r2.x
  mov r3.x, l0.x                        ; The step.
  whileloop
    mul_ieee r4.x, r1.x, cb0[0].x
    sub r4.y, l0.w, r1.x
    mul_ieee r1.x, r4.x, r4.y
    iadd r3.x, r3.x, l0.y
    ieq r2.x, r3.x, cb0[0].y
    break_logicalnz r2.x
  endloop
endif
uav_raw_store_id(1) mem.x, r0.x, r1.x
end
