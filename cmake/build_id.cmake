# A script that writes OUTPUT, a C++ file with a hash of the files listed in INPUTS. The linker's build id would not do:
# a program is precompiled by one platform's library and may run with another's.
file(STRINGS ${INPUTS} files ENCODING UTF-8)
foreach(file IN LISTS files)
    file(SHA256 ${file} hash)
    string(APPEND hashes ${hash})
endforeach()
string(SHA256 id ${hashes})
file(WRITE ${OUTPUT} "namespace kiln {\nextern const char buildId[] = \"${id}\";\n}\n")
