# flatbed_unity(TARGET [APART regex...])
#
# Compiles the sources of each folder in groups of about ten, since most of a file's time goes on headers and
# templates that its neighbours need too. Two files of a folder must thus not give one name to two things.
# Sources whose paths match APART are compiled alone.
function(flatbed_unity target)
  cmake_parse_arguments(PARSE_ARGV 1 unity "" "" "APART")
  set(largest_group 12)
  get_target_property(sources ${target} SOURCES)
  foreach(pattern ${unity_APART})
    list(FILTER sources EXCLUDE REGEX "${pattern}")
  endforeach()

  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND unity_folders ${folder})
    list(APPEND unity_sources_of_${folder} ${source})
  endforeach()

  list(REMOVE_DUPLICATES unity_folders)
  foreach(folder ${unity_folders})
    list(LENGTH unity_sources_of_${folder} count)
    set(index 0)
    foreach(source ${unity_sources_of_${folder}})
      math(EXPR group "${index} * ((${count} - 1) / ${largest_group} + 1) / ${count}")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${group})
      math(EXPR index "${index} + 1")
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes every included file for a header, whose types others might see.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
