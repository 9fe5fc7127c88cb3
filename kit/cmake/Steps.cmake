# What the public functions share: checking a target, waiting for the rest of the folder, and build steps.

# The further arguments are the kinds of target that `caller` takes. Sees through an alias.
function(_ldwhy_require_target out caller target)
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${caller}: \"${target}\" is not a target. Call this after add_library() or add_executable().")
  endif()
  get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
  if(aliased)
    set(target ${aliased})
  endif()
  get_property(type TARGET ${target} PROPERTY TYPE)
  get_property(imported TARGET ${target} PROPERTY IMPORTED)
  if(imported)
    message(FATAL_ERROR "${caller}: ${target} is imported, and this project does not link it.")
  elseif(NOT type IN_LIST ARGN)
    list(JOIN ARGN ", " kinds)
    message(FATAL_ERROR "${caller}: ${target} is of type ${type}, and must be one of ${kinds}.")
  endif()
  set(${out} ${target} PARENT_SCOPE)
endfunction()

# Calls `function` at the end of this CMakeLists.txt, when later lines have added their targets and dependencies.
# Each further argument names a variable, whose present value becomes one argument of the call.
function(_ldwhy_defer function)
  set(arguments "")
  foreach(variable IN LISTS ARGN)
    string(APPEND arguments " [==[${${variable}}]==]")
  endforeach()
  cmake_language(EVAL CODE "cmake_language(DEFER CALL ${function} ${arguments})")
endfunction()

# A name for a new helper target of `target`.
function(_ldwhy_step_name out target verb)
  get_property(steps TARGET ${target} PROPERTY _LDWHY_STEPS)
  set(name ${target}_ldwhy_${verb})
  set(number 1)
  while(name IN_LIST steps)
    math(EXPR number "${number} + 1")
    set(name ${target}_ldwhy_${verb}${number})
  endwhile()
  set_property(TARGET ${target} APPEND PROPERTY _LDWHY_STEPS ${name})
  set(${out} ${name} PARENT_SCOPE)
endfunction()

# What add_dependencies() gave the target, less what the kit added itself.
function(_ldwhy_added_dependencies out target)
  get_property(dependencies TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  get_property(steps TARGET ${target} PROPERTY _LDWHY_STEPS)
  list(REMOVE_ITEM dependencies ldwhy ${steps})
  set(${out} "${dependencies}" PARENT_SCOPE)
endfunction()

# The folders that the linker searches without being told.
function(_ldwhy_system_folders out)
  set(folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
              ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES})
  list(REMOVE_DUPLICATES folders)
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# The library folders of the prefixes that are given.
function(_ldwhy_library_folders out)
  set(folders "")
  foreach(prefix IN LISTS ARGN)
    if(CMAKE_LIBRARY_ARCHITECTURE)
      list(APPEND folders "${prefix}/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
    endif()
    list(APPEND folders "${prefix}/lib64" "${prefix}/lib")
  endforeach()
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# A script for `cmake -P` that sets the variables named by the further arguments, and then runs `code`.
function(_ldwhy_script out module code)
  set(script "cmake_policy(VERSION 3.21...3.31)\n")
  foreach(part Libraries ${module})
    string(APPEND script "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${part}.cmake]==])\n")
  endforeach()
  foreach(variable IN LISTS ARGN)
    string(APPEND script "set([==[${variable}]==] [==[${${variable}}]==])\n")
  endforeach()
  set(${out} "${script}${code}\n" PARENT_SCOPE)
endfunction()
