/* The extension CAL_EXT_COUNTERS. See docs/programs.md. */
#ifndef VLIW5_CAL_EXT_COUNTER_H
#define VLIW5_CAL_EXT_COUNTER_H

#include "cal_ext.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef VLIW5_CAL_ENUM{CAL_COUNTER_IDLE, CAL_COUNTER_INPUT_CACHE_HIT_RATE} CALcountertype;
typedef CALuint CALcounter;

typedef CALresult (*PFNCALCTXCREATECOUNTER)(CALcounter* counter, CALcontext context, CALcountertype type);
typedef CALresult (*PFNCALCTXDESTROYCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult (*PFNCALCTXBEGINCOUNTER)(CALcontext context, CALcounter counter);
typedef CALresult (*PFNCALCTXENDCOUNTER)(CALcontext context, CALcounter counter);
/* Gives a share, from 0 to 1. */
typedef CALresult (*PFNCALCTXGETCOUNTER)(CALfloat* share, CALcontext context, CALcounter counter);

#ifdef __cplusplus
}
#endif
#endif
