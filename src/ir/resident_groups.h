#pragma once

namespace kiln {

/// An optional module flag: how many groups should fit one compute unit at once. A back end may ignore it.
inline constexpr const char* residentGroupsFlag = "kiln.resident-groups";

} // namespace kiln
