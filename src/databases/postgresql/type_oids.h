// The numbers of PostgreSQL's built-in types, which are the same in every database.
#pragma once

#include <postgres_ext.h>

namespace flatbed::postgresql {

// clang-format off
inline constexpr Oid
    kBool = 16, kBytea = 17, kInt8 = 20, kInt2 = 21, kInt4 = 23, kText = 25, kJson = 114,
    kFloat4 = 700, kFloat8 = 701, kBpchar = 1042, kVarchar = 1043, kDate = 1082, kTime = 1083,
    kTimestamp = 1114, kTimestamptz = 1184, kNumeric = 1700, kRecord = 2249, kUuid = 2950,
    kJsonb = 3802;
// clang-format on

}  // namespace flatbed::postgresql
