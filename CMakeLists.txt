cmake_minimum_required(VERSION 4.4)
project(Flatbed VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Flatbed needs GCC 16 or later, which ./dev installs")
endif()

option(FLATBED_FUZZERS "Build the libFuzzer targets (needs Clang)" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_compile_options(-pthread -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# GCC sees uninitialised strings in designated initialisers, where there are none.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
# Vector code is compiled for AVX-512, AVX2 and the baseline that every x86-64 has.
add_compile_definitions("HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE2))")

include(cmake/Libraries.cmake)
include(cmake/Unity.cmake)
include(cmake/Layer.cmake)
include(cmake/WebApp.cmake)

# These are compiled alone: Highway includes a kernel's file again for each target, and what GCC inlines in a
# hot loop depends on all else that it compiles with it.
set(FLATBED_HOT_SOURCES
  "/src/values/(cells|column_parser|column_printer|encoding|json_parser|number_columns|time_columns)\\.cc$"
  "/src/formats/text/(byte_search|line_ends|text_decoder|utf8_check)\\.cc$"
  "/src/formats/delimited/(delimited_scanner|delimited_sink|field_index)\\.cc$"
  "/src/formats/fixed/(fixed_scanner|fixed_sink|padding)\\.cc$"
  "/src/formats/json/(cell_cutter|flat_record|json_scanner|json_sink)\\.cc$"
  "/src/formats/parquet/(bit_packing|key_table|number_encoder|number_range|snappy_blocks|string_encoder|string_range)\\.cc$")

# A layer sees the headers of the layers it stands on, and no others.
flatbed_layer(base       LIBRARIES Arrow::arrow_shared simdutf::simdutf)
flatbed_layer(definition ON base LIBRARIES yaml-cpp::yaml-cpp)
flatbed_layer(stores     ON definition LIBRARIES PkgConfig::isal PkgConfig::zip ${STORE_LIBRARIES})
flatbed_layer(values     ON definition LIBRARIES hwy::hwy ICU::uc ICU::i18n re2::re2 simdjson::simdjson)
flatbed_layer(expressions ON values)
flatbed_layer(batch      ON expressions)
flatbed_layer(formats    ON batch stores LIBRARIES Parquet::parquet_shared ${ORC_LIBRARY} PkgConfig::lzma roaring::roaring)
flatbed_layer(databases  ON formats LIBRARIES ${PQ_LIBRARY} PkgConfig::sqlite)
flatbed_layer(steps      ON batch)
flatbed_layer(engine     ON databases steps)
flatbed_layer(replication ON engine)
flatbed_layer(feed       ON replication)
flatbed_layer(agent      ON feed LIBRARIES ${CMAKE_DL_LIBS})
flatbed_layer(console    ON agent LIBRARIES ${sodium_LIBRARY} ${ssl_LIBRARY})
flatbed_layer(cli        ON console)
flatbed_web_app(flatbed_console src/console/http/web_app.cc)
target_compile_definitions(flatbed_base PUBLIC FLATBED_VERSION="${PROJECT_VERSION}")

# These have no hot loops.
foreach(layer definition feed cli)
  target_compile_options(flatbed_${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
# These spend their time in SQLite and on the network. GCC refuses the precompiled headers at -O1.
foreach(layer agent console)
  target_compile_options(flatbed_${layer} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(flatbed_${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()

# Most of a file's time would go on these. The other layers reuse them.
target_precompile_headers(flatbed_base PRIVATE
  <algorithm> <chrono> <deque> <expected> <filesystem> <format> <functional> <map> <memory> <mutex> <optional>
  <ranges> <set> <span> <string> <unordered_map> <vector>
  <arrow/array/data.h> <arrow/record_batch.h> <arrow/result.h> <arrow/type.h>)

add_executable(flatbed src/main.cc)
target_link_libraries(flatbed PRIVATE flatbed_cli)

enable_testing()
add_subdirectory(tests EXCLUDE_FROM_ALL)
