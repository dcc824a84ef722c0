/* CAL's compiler. See docs/programs.md. */
#ifndef VLIW5_CALCL_H
#define VLIW5_CALCL_H

#include "cal.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef VLIW5_CAL_ENUM{CAL_LANGUAGE_IL = 1} CALlanguage;
typedef VLIW5_CAL_ENUM{CAL_PROGRAM_TYPE_PS, CAL_PROGRAM_TYPE_CS} CALCLprogramType;
typedef void (*CALLogFunction)(const char* line);

CALresult calclGetVersion(CALuint* major, CALuint* minor, CALuint* build);
const CALchar* calclGetErrorString(void);

CALresult calclCompile(CALobject* object, CALlanguage language, const CALchar* source, CALtarget target);
CALresult calclAssembleObject(CALobject* object, CALCLprogramType type, const CALchar* listing, CALtarget target);
CALresult calclLink(CALimage* image, CALobject* objects, CALuint count);
CALresult calclFreeObject(CALobject object);
CALresult calclFreeImage(CALimage image);

void calclDisassembleObject(const CALobject* object, CALLogFunction log);
void calclDisassembleImage(CALimage image, CALLogFunction log);

CALresult calclImageGetSize(CALuint* size, CALimage image);
CALresult calclImageWrite(CALvoid* bytes, CALuint size, CALimage image);

/* The compiler has no extensions. */
CALresult calclExtSupported(CALuint extension);
CALresult calclExtGetProc(CALvoid** function, CALuint extension, const CALchar* name);

#ifdef __cplusplus
}
#endif
#endif
