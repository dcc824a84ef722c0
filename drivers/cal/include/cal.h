/* The runtime of AMD's Compute Abstraction Layer, with the ABI of its release 8.95. See docs/programs.md. */
#ifndef VLIW5_CAL_H
#define VLIW5_CAL_H

/* In C++ too, an argument may hold any number, which the driver checks. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define VLIW5_CAL_ENUM enum : unsigned
#else
#define VLIW5_CAL_ENUM enum
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef void CALvoid;
typedef char CALchar;
typedef signed char CALbyte;
typedef unsigned char CALubyte;
typedef short CALshort;
typedef unsigned short CALushort;
typedef int CALint;
typedef unsigned CALuint;
typedef long CALlong;
typedef unsigned long CALulong;
typedef long long CALint64;
typedef unsigned long long CALuint64;
typedef float CALfloat;
typedef double CALdouble;

/* Handles. 0 is never a valid one. */
typedef CALuint CALdevice, CALcontext, CALresource, CALmem, CALmodule, CALfunc, CALname, CALevent;

/* Each points at the bytes of an ELF file. */
typedef struct CALobjectRec* CALobject;
typedef struct CALimageRec* CALimage;

typedef VLIW5_CAL_ENUM{CAL_FALSE, CAL_TRUE} CALboolean;

typedef VLIW5_CAL_ENUM{
    CAL_RESULT_OK,
    CAL_RESULT_ERROR,
    CAL_RESULT_INVALID_PARAMETER,
    CAL_RESULT_NOT_SUPPORTED,
    CAL_RESULT_ALREADY,
    CAL_RESULT_NOT_INITIALIZED,
    CAL_RESULT_BAD_HANDLE,
    CAL_RESULT_BAD_NAME_TYPE,
    CAL_RESULT_PENDING,
    CAL_RESULT_BUSY,
    CAL_RESULT_WARNING,
} CALresult;

typedef VLIW5_CAL_ENUM{
    CAL_FORMAT_UNORM_INT8_1,
    CAL_FORMAT_UNORM_INT8_2,
    CAL_FORMAT_UNORM_INT8_4,
    CAL_FORMAT_UNORM_INT16_1,
    CAL_FORMAT_UNORM_INT16_2,
    CAL_FORMAT_UNORM_INT16_4,
    CAL_FORMAT_UNORM_INT32_4,
    CAL_FORMAT_SNORM_INT8_4,
    CAL_FORMAT_SNORM_INT16_1,
    CAL_FORMAT_SNORM_INT16_2,
    CAL_FORMAT_SNORM_INT16_4,
    CAL_FORMAT_FLOAT32_1,
    CAL_FORMAT_FLOAT32_2,
    CAL_FORMAT_FLOAT32_4,
    CAL_FORMAT_FLOAT64_1,
    CAL_FORMAT_FLOAT64_2,
    CAL_FORMAT_UNORM_INT32_1,
    CAL_FORMAT_UNORM_INT32_2,
    CAL_FORMAT_SNORM_INT8_1,
    CAL_FORMAT_SNORM_INT8_2,
    CAL_FORMAT_SNORM_INT32_1,
    CAL_FORMAT_SNORM_INT32_2,
    CAL_FORMAT_SNORM_INT32_4,
    CAL_FORMAT_UNSIGNED_INT8_1,
    CAL_FORMAT_UNSIGNED_INT8_2,
    CAL_FORMAT_UNSIGNED_INT8_4,
    CAL_FORMAT_SIGNED_INT8_1,
    CAL_FORMAT_SIGNED_INT8_2,
    CAL_FORMAT_SIGNED_INT8_4,
    CAL_FORMAT_UNSIGNED_INT16_1,
    CAL_FORMAT_UNSIGNED_INT16_2,
    CAL_FORMAT_UNSIGNED_INT16_4,
    CAL_FORMAT_SIGNED_INT16_1,
    CAL_FORMAT_SIGNED_INT16_2,
    CAL_FORMAT_SIGNED_INT16_4,
    CAL_FORMAT_UNSIGNED_INT32_1,
    CAL_FORMAT_UNSIGNED_INT32_2,
    CAL_FORMAT_UNSIGNED_INT32_4,
    CAL_FORMAT_SIGNED_INT32_1,
    CAL_FORMAT_SIGNED_INT32_2,
    CAL_FORMAT_SIGNED_INT32_4,
    CAL_FORMAT_UNORM_SHORT_565,
    CAL_FORMAT_UNORM_SHORT_555,
    CAL_FORMAT_UNORM_INT10_3,
    CAL_FORMAT_FLOAT16_1,
    CAL_FORMAT_FLOAT16_2,
    CAL_FORMAT_FLOAT16_4,
    /* The first names of the same formats. */
    CAL_FORMAT_UBYTE_1 = CAL_FORMAT_UNORM_INT8_1,
    CAL_FORMAT_UBYTE_2 = CAL_FORMAT_UNORM_INT8_2,
    CAL_FORMAT_UBYTE_4 = CAL_FORMAT_UNORM_INT8_4,
    CAL_FORMAT_BYTE_1 = CAL_FORMAT_SNORM_INT8_1,
    CAL_FORMAT_BYTE_2 = CAL_FORMAT_SNORM_INT8_2,
    CAL_FORMAT_BYTE_4 = CAL_FORMAT_SNORM_INT8_4,
    CAL_FORMAT_USHORT_1 = CAL_FORMAT_UNORM_INT16_1,
    CAL_FORMAT_USHORT_2 = CAL_FORMAT_UNORM_INT16_2,
    CAL_FORMAT_USHORT_4 = CAL_FORMAT_UNORM_INT16_4,
    CAL_FORMAT_SHORT_1 = CAL_FORMAT_SNORM_INT16_1,
    CAL_FORMAT_SHORT_2 = CAL_FORMAT_SNORM_INT16_2,
    CAL_FORMAT_SHORT_4 = CAL_FORMAT_SNORM_INT16_4,
    CAL_FORMAT_UINT_1 = CAL_FORMAT_UNORM_INT32_1,
    CAL_FORMAT_UINT_2 = CAL_FORMAT_UNORM_INT32_2,
    CAL_FORMAT_UINT_4 = CAL_FORMAT_UNORM_INT32_4,
    CAL_FORMAT_INT_1 = CAL_FORMAT_SNORM_INT32_1,
    CAL_FORMAT_INT_2 = CAL_FORMAT_SNORM_INT32_2,
    CAL_FORMAT_INT_4 = CAL_FORMAT_SNORM_INT32_4,
    CAL_FORMAT_FLOAT_1 = CAL_FORMAT_FLOAT32_1,
    CAL_FORMAT_FLOAT_2 = CAL_FORMAT_FLOAT32_2,
    CAL_FORMAT_FLOAT_4 = CAL_FORMAT_FLOAT32_4,
    CAL_FORMAT_DOUBLE_1 = CAL_FORMAT_FLOAT64_1,
    CAL_FORMAT_DOUBLE_2 = CAL_FORMAT_FLOAT64_2,
} CALformat;

typedef VLIW5_CAL_ENUM{
    CAL_TARGET_600,     CAL_TARGET_610,   CAL_TARGET_630,   CAL_TARGET_670,       CAL_TARGET_7XX,
    CAL_TARGET_770,     CAL_TARGET_710,   CAL_TARGET_730,   CAL_TARGET_CYPRESS,   CAL_TARGET_JUNIPER,
    CAL_TARGET_REDWOOD, CAL_TARGET_CEDAR, CAL_TARGET_SUMO,  CAL_TARGET_SUPERSUMO, CAL_TARGET_WRESTLER,
    CAL_TARGET_CAYMAN,  CAL_TARGET_KAUAI, CAL_TARGET_BARTS, CAL_TARGET_TURKS,     CAL_TARGET_CAICOS,
} CALtarget;

typedef VLIW5_CAL_ENUM{CAL_RESALLOC_GLOBAL_BUFFER = 1, CAL_RESALLOC_CACHEABLE = 2} CALresallocflags;

typedef struct {
  CALtarget target;
  CALuint maxResource1DWidth, maxResource2DWidth, maxResource2DHeight;
} CALdeviceinfo;

/* The caller sets struct_size, and the driver writes no further. Sizes of memory are in MiB, and clocks in MHz. */
typedef struct {
  CALuint struct_size;
  CALtarget target;
  CALuint localRAM, uncachedRemoteRAM, cachedRemoteRAM;
  CALuint engineClock, memoryClock;
  CALuint wavefrontSize, numberOfSIMD;
  CALboolean doublePrecision, localDataShare, globalDataShare, globalGPR, computeShader, memExport;
  CALuint pitch_alignment;   /* In elements. */
  CALuint surface_alignment; /* In bytes. */
  CALuint numberOfUAVs;
  CALboolean bUAVMemExport, b3dProgramGrid;
  CALuint numberOfShaderEngines, targetRevision;
  CALuint totalVisibleHeap, totalInvisibleHeap, totalDirectHeap, totalCoherentHeap;
  CALuint totalRemoteSharedHeap, totalCachedRemoteSharedHeap;
  CALuint pciTopologyInformation;
  CALchar boardName[128];
  CALboolean vectorBufferInstructionAddr64, memRandomAccessTargetInstructions, asyncDispatchSupported;
} CALdeviceattribs;

/* The same holds here. */
typedef struct {
  CALuint struct_size;
  CALuint availLocalRAM, availUncachedRemoteRAM, availCachedRemoteRAM;
  CALuint availVisibleHeap, availInvisibleHeap, availDirectHeap, availCoherentHeap;
  CALuint availRemoteSharedHeap, availCachedRemoteSharedHeap;
  CALuint largestBlockVisibleHeap, largestBlockInvisibleHeap, largestBlockRemoteHeap, largestBlockCachedRemoteHeap;
  CALuint largestBlockDirectHeap, largestBlockCoherentHeap;
  CALuint largestBlockRemoteSharedHeap, largestBlockCachedRemoteSharedHeap;
} CALdevicestatus;

/* AMD's last headers have four more fields, for later GPUs. As this has no struct_size, the driver leaves those alone.
 */
typedef struct {
  CALuint maxScratchRegsNeeded, numSharedGPRUser, numSharedGPRTotal;
  CALboolean eCsSetupMode;
  CALuint numThreadPerGroup, numThreadPerGroupX, numThreadPerGroupY, numThreadPerGroupZ;
  CALuint totalNumThreadGroup, numWavefrontPerSIMD;
  CALboolean isMaxNumWavePerSIMD, setBufferForNumGroup;
  CALuint wavefrontSize;
  CALuint numGPRsAvailable, numGPRsUsed;
  CALuint LDSSizeAvailable, LDSSizeUsed;
  CALuint stackSizeAvailable, stackSizeUsed;
} CALfuncInfo;

typedef struct {
  CALuint x, y, width, height;
} CALdomain;

typedef struct {
  CALuint width, height, depth;
} CALdomain3D;

typedef struct {
  CALfunc func;
  CALdomain3D gridBlock; /* Threads in a group. */
  CALdomain3D gridSize;  /* Groups. */
  CALuint flags;
} CALprogramGrid;

typedef struct {
  CALprogramGrid* gridArray;
  CALuint num, flags;
} CALprogramGridArray;

CALresult calInit(void);
CALresult calShutdown(void);
CALresult calGetVersion(CALuint* major, CALuint* minor, CALuint* build);
const CALchar* calGetErrorString(void);

CALresult calDeviceGetCount(CALuint* count);
CALresult calDeviceGetInfo(CALdeviceinfo* info, CALuint ordinal);
CALresult calDeviceGetAttribs(CALdeviceattribs* attributes, CALuint ordinal);
CALresult calDeviceGetStatus(CALdevicestatus* status, CALdevice device);
CALresult calDeviceOpen(CALdevice* device, CALuint ordinal);
CALresult calDeviceClose(CALdevice device);

CALresult calResAllocLocal1D(CALresource* resource, CALdevice device, CALuint width, CALformat format, CALuint flags);
CALresult calResAllocLocal2D(CALresource* resource, CALdevice device, CALuint width, CALuint height, CALformat format,
                             CALuint flags);
CALresult calResAllocRemote1D(CALresource* resource, CALdevice* devices, CALuint count, CALuint width, CALformat format,
                              CALuint flags);
CALresult calResAllocRemote2D(CALresource* resource, CALdevice* devices, CALuint count, CALuint width, CALuint height,
                              CALformat format, CALuint flags);
CALresult calResFree(CALresource resource);
CALresult calResMap(CALvoid** pointer, CALuint* pitch, CALresource resource, CALuint flags);
CALresult calResUnmap(CALresource resource);

CALresult calCtxCreate(CALcontext* context, CALdevice device);
CALresult calCtxDestroy(CALcontext context);
CALresult calCtxGetMem(CALmem* memory, CALcontext context, CALresource resource);
CALresult calCtxReleaseMem(CALcontext context, CALmem memory);
CALresult calCtxSetMem(CALcontext context, CALname name, CALmem memory);

CALresult calImageRead(CALimage* image, const CALvoid* bytes, CALuint size);
CALresult calImageFree(CALimage image);
CALresult calModuleLoad(CALmodule* module, CALcontext context, CALimage image);
CALresult calModuleUnload(CALcontext context, CALmodule module);
CALresult calModuleGetEntry(CALfunc* function, CALcontext context, CALmodule module, const CALchar* text);
CALresult calModuleGetName(CALname* name, CALcontext context, CALmodule module, const CALchar* text);
CALresult calModuleGetFuncInfo(CALfuncInfo* info, CALcontext context, CALmodule module, CALfunc function);

CALresult calCtxRunProgram(CALevent* event, CALcontext context, CALfunc function, const CALdomain* domain);
CALresult calCtxRunProgramGrid(CALevent* event, CALcontext context, CALprogramGrid* grid);
CALresult calCtxRunProgramGridArray(CALevent* event, CALcontext context, CALprogramGridArray* grids);
CALresult calMemCopy(CALevent* event, CALcontext context, CALmem source, CALmem destination, CALuint flags);
CALresult calCtxIsEventDone(CALcontext context, CALevent event);
CALresult calCtxFlush(CALcontext context);

#ifdef __cplusplus
}
#endif
#endif
