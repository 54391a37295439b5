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

template <typename Return, typename... Parameters>
struct Plain<Return(Parameters...)>
    : std::type_identity<typename Plain<Return>::type(typename Plain<Parameters>::type...)> {};

TEST(DriverApi, FunctionsHaveTheTypesOfCudaH) {
#define KILN_COMPARE(name, symbol, parameters)                                                                         \
    EXPECT_TRUE((std::is_same_v<decltype(DriverApi::name), Plain<decltype(&(symbol))>::type>)) << #symbol;
    KILN_CUDA_FUNCTIONS(KILN_COMPARE)
#undef KILN_COMPARE
}

TEST(DriverApi, ConstantsHaveTheValuesOfCudaH) {
#define KILN_COMPARE(name, official, value) EXPECT_EQ(constants::name, static_cast<Enum>(official)) << #official;
    KILN_CUDA_CONSTANTS(KILN_COMPARE)
#undef KILN_COMPARE
}

} // namespace
} // namespace kiln::cuda
