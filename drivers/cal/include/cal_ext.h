/* CAL's extensions, whose functions a program fetches by name. See docs/programs.md. */
#ifndef VLIW5_CAL_EXT_H
#define VLIW5_CAL_EXT_H

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef VLIW5_CAL_ENUM{
    CAL_EXT_COUNTERS = 0x1004,      CAL_EXT_RES_CREATE = 0x1006,          CAL_EXT_COMPUTE_SHADER = 0x1007,
    CAL_EXT_SAMPLER_PARAM = 0x1008, CAL_PRIVATE_EXT_SYNC_OBJECT = 0x8009,
} CALextid;

typedef CALvoid* CALextproc;

CALresult calExtSupported(CALextid extension);
CALresult calExtGetVersion(CALuint* major, CALuint* minor, CALextid extension);
CALresult calExtGetProc(CALextproc* function, CALextid extension, const CALchar* name);

/* calResCreate1D and calResCreate2D make a resource of the program's own memory. */
typedef CALresult (*PFNCALRESCREATE1D)(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                       CALformat format, CALuint bytes, CALuint flags);
typedef CALresult (*PFNCALRESCREATE2D)(CALresource* resource, CALdevice device, CALvoid* memory, CALuint width,
                                       CALuint height, CALformat format, CALuint bytes, CALuint flags);

/* These three are also in cal.h, as functions. */
typedef CALresult (*PFNCALCTXRUNPROGRAMGRID)(CALevent* event, CALcontext context, CALprogramGrid* grid);
typedef CALresult (*PFNCALCTXRUNPROGRAMGRIDARRAY)(CALevent* event, CALcontext context, CALprogramGridArray* grids);
typedef CALresult (*PFNCALMODULEGETFUNCINFO)(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc function);

/* calCtxWaitForEvents. */
typedef CALresult (*PFNCALCTXWAITFOREVENTS)(CALcontext context, CALevent* events, CALuint count, CALuint flags);

typedef VLIW5_CAL_ENUM{
    CAL_SAMPLER_PARAM_DEFAULT, CAL_SAMPLER_PARAM_MIN_FILTER, CAL_SAMPLER_PARAM_MAG_FILTER,
    CAL_SAMPLER_PARAM_WRAP_S,  CAL_SAMPLER_PARAM_WRAP_T,     CAL_SAMPLER_PARAM_WRAP_R,
} CALsamplerParameter;

typedef VLIW5_CAL_ENUM{CAL_SAMPLER_MIN_LINEAR, CAL_SAMPLER_MIN_NEAREST} CALsamplerParamMinFilter;
typedef VLIW5_CAL_ENUM{CAL_SAMPLER_MAG_NEAREST, CAL_SAMPLER_MAG_LINEAR} CALsamplerParamMagFilter;

typedef VLIW5_CAL_ENUM{
    CAL_SAMPLER_WRAP_REPEAT = 0,
    CAL_SAMPLER_WRAP_MIRRORED_REPEAT = 1,
    CAL_SAMPLER_WRAP_CLAMP_TO_EDGE = 2,
    CAL_SAMPLER_WRAP_CLAMP_TO_BORDER = 6,
} CALsamplerParamWrapMode;

/* calCtxSetSamplerParams and calCtxGetSamplerParams. The value is one of the three kinds above. */
typedef CALresult (*PFNCALSETSAMPLERPARAMS)(CALcontext context, CALname name, CALsamplerParameter parameter,
                                            CALvoid* value);
typedef PFNCALSETSAMPLERPARAMS PFNCALGETSAMPLERPARAMS;

#ifdef __cplusplus
}
#endif
#endif
