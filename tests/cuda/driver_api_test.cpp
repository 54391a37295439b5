#include "backends/cuda/driver_api.h"

#include <cuda.h>
#include <gtest/gtest.h>

namespace kiln::cuda {
namespace {

/// A type with each enumeration replaced by the integer that carries it.
template <typename T>
struct Plain : std::type_identity<T> {};

template <typename T>
    requires std::is_enum_v<T>
struct Plain<T> : std::underlying_type<T> {};

template <typename T>
struct Plain<T*> : std::type_identity<typename Plain<T>::type*> {};

template <typename T>
struct Plain<const T*> : std::type_identity<const typename Plain<T>::type*> {};

#define KILN_STANDS_FOR(Own, Official)                                                                                 \
    static_assert(sizeof(Own) == sizeof(Official));                                                                    \
    template <>                                                                                                        \
    struct Plain<Official> : std::type_identity<Own> {};
KILN_STANDS_FOR(Uuid, CUuuid)
KILN_STANDS_FOR(AllocationKind, CUmemAllocationProp)
KILN_STANDS_FOR(MemoryAccess, CUmemAccessDesc)
KILN_STANDS_FOR(ExternalHandle, CUDA_EXTERNAL_MEMORY_HANDLE_DESC)
KILN_STANDS_FOR(ExternalRange, CUDA_EXTERNAL_MEMORY_BUFFER_DESC)
#undef KILN_STANDS_FOR

template <typename Return, typename... Parameters>
struct Plain<Return(Parameters...)>
    : std::type_identity<typename Plain<Return>::type(typename Plain<Parameters>::type...)> {};

TEST(DriverApi, FunctionsHaveTheTypesOfCudaH) {
#define KILN_COMPARE(name, symbol, parameters)                                                                         \
    EXPECT_TRUE((std::is_same_v<decltype(DriverApi::name), Plain<decltype(&(symbol))>::type>)) << #symbol;
    KILN_CUDA_FUNCTIONS(KILN_COMPARE)
#undef KILN_COMPARE
}

TEST(DriverApi, FieldsLieWhereThoseOfCudaHDo) {
    EXPECT_EQ(offsetof(AllocationKind, handleTypes), offsetof(CUmemAllocationProp, requestedHandleTypes));
    EXPECT_EQ(offsetof(AllocationKind, location.id), offsetof(CUmemAllocationProp, location.id));
    EXPECT_EQ(offsetof(MemoryAccess, flags), offsetof(CUmemAccessDesc, flags));
    EXPECT_EQ(offsetof(ExternalHandle, descriptor), offsetof(CUDA_EXTERNAL_MEMORY_HANDLE_DESC, handle.fd));
    EXPECT_EQ(offsetof(ExternalHandle, size), offsetof(CUDA_EXTERNAL_MEMORY_HANDLE_DESC, size));
    EXPECT_EQ(offsetof(ExternalHandle, flags), offsetof(CUDA_EXTERNAL_MEMORY_HANDLE_DESC, flags));
    EXPECT_EQ(offsetof(ExternalRange, size), offsetof(CUDA_EXTERNAL_MEMORY_BUFFER_DESC, size));
}

TEST(DriverApi, ConstantsHaveTheValuesOfCudaH) {
#define KILN_COMPARE(name, official, value) EXPECT_EQ(constants::name, static_cast<Enum>(official)) << #official;
    KILN_CUDA_CONSTANTS(KILN_COMPARE)
#undef KILN_COMPARE
}

} // namespace
} // namespace kiln::cuda
