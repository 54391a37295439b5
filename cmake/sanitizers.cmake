set(KILN_SANITIZE "" CACHE STRING "What -fsanitize= gets for all the code, such as address,undefined")
set(KILN_SANITIZER_RUNTIMES ${PROJECT_SOURCE_DIR}/build/tools/sanitizers/usr/lib/llvm-22/lib/clang/22 CACHE PATH
    "The resource folder of Clang that holds the sanitizers' libraries")

if(KILN_SANITIZE)
    # The check of calls through pointers reads in front of the callee, where a compiled kernel may have no page.
    add_compile_options(-fsanitize=${KILN_SANITIZE} -fno-sanitize=function -fno-sanitize-recover=all
        -fno-omit-frame-pointer -gline-tables-only -D_GLIBCXX_ASSERTIONS)
    # A shared runtime also serves libkiln.so in a process of .NET, through LD_PRELOAD.
    add_link_options(-fsanitize=${KILN_SANITIZE} -shared-libsan -resource-dir=${KILN_SANITIZER_RUNTIMES}
        -Wl,-rpath,${KILN_SANITIZER_RUNTIMES}/lib/linux)
endif()
