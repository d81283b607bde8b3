# unigrad_collect_families(TARGET FOLDER SUFFIX TEMPLATE)
#
# Each FOLDER/some_name.cc defines AddSomeName<SUFFIX>. Configures TEMPLATE, in which @FAMILIES@
# becomes one `FAMILY(AddSomeName<SUFFIX>)` for each, and adds it to TARGET. A new family is then
# one new file, with no list to keep and no static constructor.
function(unigrad_collect_families target folder suffix template)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.cc)
  set(FAMILIES "")
  foreach(file IN LISTS files)
    get_filename_component(stem ${file} NAME_WE)
    string(REPLACE "_" ";" words ${stem})
    set(name "")
    foreach(word IN LISTS words)
      string(SUBSTRING ${word} 0 1 head)
      string(SUBSTRING ${word} 1 -1 tail)
      string(TOUPPER ${head} head)
      string(APPEND name ${head}${tail})
    endforeach()
    string(APPEND FAMILIES " FAMILY(Add${name}${suffix})")
  endforeach()
  get_filename_component(output ${template} NAME_WLE)
  configure_file(${template} ${output} @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
endfunction()
