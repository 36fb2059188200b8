find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(flatbed_test_support STATIC
  support/harness.cc
  support/job_outcome.cc
  support/random_text.cc
  support/random_values.cc
  support/reference_parser.cc
  support/reference_values.cc)
target_include_directories(flatbed_test_support PUBLIC .)
target_link_libraries(flatbed_test_support PUBLIC flatbed_feed)
target_compile_options(flatbed_test_support PUBLIC -O1)  # tests take longer to optimise than to run
flatbed_unity(flatbed_test_support)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.cc)
add_executable(flatbed_tests ${unit_tests})
flatbed_unity(flatbed_tests)
target_link_libraries(flatbed_tests PRIVATE flatbed_test_support GTest::gtest_main)
gtest_discover_tests(flatbed_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)

# The crash sweep preloads it into the program.
add_library(flatbed_faults MODULE support/faults.cc)
target_link_libraries(flatbed_faults PRIVATE ${CMAKE_DL_LIBS})
# Arrow loads it in place of Hadoop's client.
add_library(libhdfs MODULE support/libhdfs_double.cc)
set_target_properties(flatbed_faults libhdfs PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# Compiles HEADER with the include path that the sources of LAYER get.
function(flatbed_include_test name layer header)
  add_test(NAME Layers.${name} COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only -include ${header} -x c++ /dev/null
            "-I$<JOIN:$<TARGET_PROPERTY:flatbed_${layer},INCLUDE_DIRECTORIES>,;-I>")
endfunction()
flatbed_include_test(ADownwardIncludeBuilds values definition/definition.h)
flatbed_include_test(AnUpwardIncludeFails values engine/job.h)
flatbed_include_test(ASidewaysIncludeFails values stores/store.h)
set_tests_properties(Layers.AnUpwardIncludeFails Layers.ASidewaysIncludeFails
  PROPERTIES PASS_REGULAR_EXPRESSION "(job|store)\\.h.*(No such file|file not found)")

if(FLATBED_FUZZERS)
  add_custom_target(fuzzers)
  # An input that fails is left in the build folder; give it to the fuzzer to repeat the failure.
  function(flatbed_fuzzer name source dictionary)
    add_executable(fuzz_${name} fuzz/${source})
    target_link_libraries(fuzz_${name} PRIVATE flatbed_test_support)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_precompile_headers(fuzz_${name} REUSE_FROM flatbed_base)
    add_dependencies(fuzzers fuzz_${name})
    add_test(NAME Fuzz.${name}
      COMMAND fuzz_${name} -max_total_time=45 -timeout=20 -max_len=1024 -len_control=5 -print_funcs=0
              -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/${dictionary} -artifact_prefix=${name}-)
  endfunction()
  foreach(format delimited fixed)
    flatbed_fuzzer(${format} text_fuzzer.cc text.dict)
    target_compile_definitions(fuzz_${format} PRIVATE FLATBED_FUZZED_FORMAT="${format}")
  endforeach()
  file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fuzz fuzz/*_fuzzer.cc)
  list(TRANSFORM fuzzers REPLACE "_fuzzer.cc" "")
  list(REMOVE_ITEM fuzzers text)
  foreach(name ${fuzzers})
    flatbed_fuzzer(${name} ${name}_fuzzer.cc ${name}.dict)
  endforeach()
endif()
