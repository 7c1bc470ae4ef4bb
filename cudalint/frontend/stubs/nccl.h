// The types and constants of NCCL. Its functions are left undeclared, and so unknown.
//
// Mentioned as: ncclComm_t ncclResult_t ncclDataType_t ncclUniqueId
// Replaces: nccl.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

using ncclComm_t = struct ncclComm *;
struct ncclUniqueId { char internal[128]; };
enum ncclResult_t { ncclSuccess };
enum ncclRedOp_t { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg };
enum ncclDataType_t {
  ncclInt8,
  ncclUint8,
  ncclInt32,
  ncclUint32,
  ncclInt64,
  ncclUint64,
  ncclFloat16,
  ncclFloat32,
  ncclFloat64,
  ncclBfloat16,
  ncclInt = ncclInt32,
  ncclHalf = ncclFloat16,
  ncclFloat = ncclFloat32,
  ncclDouble = ncclFloat64,
};

#pragma clang force_cuda_host_device end
