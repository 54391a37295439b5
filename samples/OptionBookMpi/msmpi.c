// MPI.NET's package is compiled for Microsoft's MPI, whose handles are fixed integers. Open MPI's are pointers. This
// library takes the place of msmpi.dll and translates the calls that the sample makes. All other calls reach Open MPI
// as they are, which is right only for those without handles, such as MPI_Init: add a line for any other that you use.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void refuse(const char* kind, int handle) {
    fprintf(stderr, "msmpi.c has no translation for the %s %#x.\n", kind, handle);
    abort();
}

static MPI_Comm communicator(int handle) {
    switch (handle) {
    case 0x44000000: return MPI_COMM_WORLD;
    case 0x44000001: return MPI_COMM_SELF;
    default: refuse("communicator", handle);
    }
}

// Types that are made at run time go by the small integers that Open MPI has for Fortran.
static MPI_Datatype datatype(int handle) {
    if (handle < 1 << 24)
        return PMPI_Type_f2c(handle);
    switch (handle) {
    case 0x4c00010d: return MPI_BYTE;
    case 0x4c000405:
    case 0x4c000407: return MPI_INT; // MPI_LONG has 32 bits on Windows.
    case 0x4c00080b: return MPI_DOUBLE;
    default: refuse("datatype", handle);
    }
}

static MPI_Errhandler handler(int handle) {
    switch (handle) {
    case 0x54000000: return MPI_ERRORS_ARE_FATAL;
    case 0x54000001: return MPI_ERRORS_RETURN;
    default: refuse("error handler", handle);
    }
}

// Exports a function under a name that mpi.h has declared with other types. Open MPI's own is then still reached by
// its second name, which starts with PMPI.
#define EXPORT(name, ...)                                                                                              \
    int exported_##name(__VA_ARGS__) __asm__(#name);                                                                   \
    int exported_##name(__VA_ARGS__)

EXPORT(MPI_Comm_rank, int comm, int* rank) {
    return PMPI_Comm_rank(communicator(comm), rank);
}
EXPORT(MPI_Comm_size, int comm, int* size) {
    return PMPI_Comm_size(communicator(comm), size);
}
EXPORT(MPI_Comm_test_inter, int comm, int* flag) {
    return PMPI_Comm_test_inter(communicator(comm), flag);
}
EXPORT(MPI_Topo_test, int comm, int* topology) {
    return PMPI_Topo_test(communicator(comm), topology);
}
EXPORT(MPI_Errhandler_set, int comm, int to) {
    return PMPI_Comm_set_errhandler(communicator(comm), handler(to));
}
EXPORT(MPI_Abort, int comm, int status) {
    return PMPI_Abort(communicator(comm), status);
}

EXPORT(MPI_Type_extent, int type, MPI_Aint* extent) {
    MPI_Aint lowerBound;
    return PMPI_Type_get_extent(datatype(type), &lowerBound, extent);
}

EXPORT(MPI_Type_contiguous, int count, int element, int* type) {
    MPI_Datatype made = MPI_DATATYPE_NULL;
    const int status = PMPI_Type_contiguous(count, datatype(element), &made);
    *type = PMPI_Type_c2f(made);
    return status;
}

EXPORT(MPI_Type_commit, const int* type) {
    return PMPI_Type_commit(&(MPI_Datatype){datatype(*type)});
}

EXPORT(MPI_Allgatherv, void* own, int count, int ownType, void* all, int* counts, int* offsets, int type, int comm) {
    return PMPI_Allgatherv(own, count, datatype(ownType), all, counts, offsets, datatype(type), communicator(comm));
}
