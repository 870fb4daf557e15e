# Lets an installed target find its libraries in `folder`, relative to itself.
function(verify_torch_search_when_installed target folder)
  if(APPLE)
    # Nothing is bundled there, and CMake would drop the paths that @rpath names were linked with.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "@loader_path/${folder}" INSTALL_RPATH_USE_LINK_PATH ON)
  elseif(NOT WIN32)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${folder}")
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags) # so that it serves their dependencies too
  endif()
endfunction()
