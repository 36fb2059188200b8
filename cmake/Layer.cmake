# flatbed_layer(NAME [ON layer...] [LIBRARIES target...])
#
# Builds src/NAME as the library flatbed_NAME. Its include root holds a link to that one folder, so
# "NAME/header.h" resolves only in this layer and those above it: an upward include fails to build.
function(flatbed_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "ON;LIBRARIES")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${folder} ${include_root}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources ${folder}/*.cc)
  # A folder's time changes when a file is added to it, which is cheaper to watch than the glob.
  list(TRANSFORM sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder} ${folders})

  list(TRANSFORM layer_ON PREPEND flatbed_)
  add_library(flatbed_${name} STATIC ${sources})
  target_include_directories(flatbed_${name} PUBLIC ${include_root})
  target_link_libraries(flatbed_${name} PUBLIC ${layer_ON} ${layer_LIBRARIES})
  flatbed_unity(flatbed_${name} APART ${FLATBED_HOT_SOURCES})
  if(layer_ON)
    target_precompile_headers(flatbed_${name} REUSE_FROM flatbed_base)
  endif()
endfunction()
