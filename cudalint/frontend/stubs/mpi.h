// The basics of MPI. The rank and the number of ranks are inputs, and every call succeeds.
//
// Handles are integers whose values are not known. Functions are templates, so that they don't
// clash with a project's own stand-ins for a build without MPI.
//
// Mentioned as: <mpi.h>
// Replaces: mpi.h
#pragma once
#pragma clang system_header
#pragma clang force_cuda_host_device begin

using MPI_Comm = int;
using MPI_Datatype = int;
using MPI_Op = int;
using MPI_Request = int;

#define MPI_SUCCESS 0
#define MPI_STATUS_IGNORE nullptr
#define MPI_STATUSES_IGNORE nullptr
#define MPI_IN_PLACE __cudalint::opaque<void *>()
extern const MPI_Comm MPI_COMM_WORLD, MPI_COMM_SELF;
extern const int MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_PROC_NULL;
extern const MPI_Op MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND, MPI_LOR;
extern const MPI_Datatype MPI_CHAR, MPI_SIGNED_CHAR, MPI_UNSIGNED_CHAR, MPI_BYTE, MPI_SHORT;
extern const MPI_Datatype MPI_UNSIGNED_SHORT, MPI_INT, MPI_UNSIGNED, MPI_LONG;
extern const MPI_Datatype MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_LONG_LONG_INT;
extern const MPI_Datatype MPI_UNSIGNED_LONG_LONG, MPI_FLOAT, MPI_DOUBLE, MPI_INT32_T;
extern const MPI_Datatype MPI_UINT32_T, MPI_INT64_T, MPI_UINT64_T;

// Every call gives the same two inputs. Those of any other communicator are not known.
namespace __cudalint {
struct communicator {
  int size, rank;
};
extern const communicator MPI_COMM_WORLD;

inline communicator described(MPI_Comm group) {
  const communicator &world = MPI_COMM_WORLD;
  __CUDALINT_REQUIRE(world.size > 0 && world.rank >= 0 && world.rank < world.size);
  return group == ::MPI_COMM_WORLD ? world : opaque<communicator>();
}
}  // namespace __cudalint

template <class = void> int MPI_Comm_size(MPI_Comm group, int *size) {
  *size = __cudalint::described(group).size;
  return MPI_SUCCESS;
}
template <class = void> int MPI_Comm_rank(MPI_Comm group, int *rank) {
  *rank = __cudalint::described(group).rank;
  return MPI_SUCCESS;
}
template <class = void> int MPI_Init(int *argc, char ***argv) { return MPI_SUCCESS; }
template <class = void> int MPI_Finalize() { return MPI_SUCCESS; }
template <class = void> double MPI_Wtime() { return __cudalint::opaque<double>(); }

// What another rank sends is not known. A transfer may read and write all that it gets.
#define __CUDALINT_TRANSFERS(name)                                     \
  template <class... Arguments> int name(Arguments... arguments) {     \
    __cudalint::hand_over(arguments...);                               \
    return MPI_SUCCESS;                                                \
  }
__CUDALINT_TRANSFERS(MPI_Barrier)
__CUDALINT_TRANSFERS(MPI_Bcast)
__CUDALINT_TRANSFERS(MPI_Send)
__CUDALINT_TRANSFERS(MPI_Recv)
__CUDALINT_TRANSFERS(MPI_Isend)
__CUDALINT_TRANSFERS(MPI_Irecv)
__CUDALINT_TRANSFERS(MPI_Sendrecv)
__CUDALINT_TRANSFERS(MPI_Wait)
__CUDALINT_TRANSFERS(MPI_Waitall)
__CUDALINT_TRANSFERS(MPI_Reduce)
__CUDALINT_TRANSFERS(MPI_Allreduce)
__CUDALINT_TRANSFERS(MPI_Gather)
__CUDALINT_TRANSFERS(MPI_Gatherv)
__CUDALINT_TRANSFERS(MPI_Allgather)
__CUDALINT_TRANSFERS(MPI_Allgatherv)
__CUDALINT_TRANSFERS(MPI_Scatter)
__CUDALINT_TRANSFERS(MPI_Scatterv)
__CUDALINT_TRANSFERS(MPI_Alltoall)
__CUDALINT_TRANSFERS(MPI_Alltoallv)

#pragma clang force_cuda_host_device end
