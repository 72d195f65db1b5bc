# shellcheck shell=bash
# The sources for Windows, through the MSVC branches of the CMake build and Clang's MSVC mode.
# shellcheck source=tests/sdk/common.sh
. "$(dirname "$0")/common.sh"

headers=$work/msvc
flags=("/I$headers" /imsvc/usr/share/mingw-w64/include "/FI$headers/first.h" /GS- /Zl /W4 /WX
    -Wpedantic -Wgnu -Wvla -Wno-unused-parameter -Wno-missing-field-initializers
    -Wno-language-extension-token)
ours='keepsake-(core|static|tool|(backend|codec|filter|schema)-[a-z0-9]+)\.dir/'

# Clang or MinGW has these, and MSVC does not.
lacking=(S_ISREG S_ISDIR S_ISCHR PATH_MAX ssize_t mode_t pid_t max_align_t strcasecmp strncasecmp
    strndup aligned_alloc _Atomic _Thread_local __attribute__ __int128 __asm__
    __builtin_{expect,prefetch,unreachable,classify_type,popcount,{clz,ctz}{,ll},bswap{32,64}}
    __builtin_{add,sub,mul}_overflow)

# Microsoft's headers cannot be had, so MinGW's stand in. Each is wrapped, to be read as MinGW's
# compiler would read it. Everywhere else the compiler passes for MSVC, and what that lacks is a trap.
write_headers() {
    local header mingw=(__GNUC__ __GNUC_MINOR__ __MINGW32__ __MINGW64__)
    local swapped=(_MSC_VER "${mingw[@]}" "${lacking[@]}")
    mkdir -p "$headers/sys"
    {
        printf '#pragma clang system_header\n#undef __clang__\n#define _UCRT\n'
        printf '#define __declspec(what) __declspec(what)\n'
        printf '#define %s MSVC lacks this @\n' "${lacking[@]}"
    } >"$headers/first.h"
    for header in assert ctype errno fcntl float intrin inttypes io limits math ntsecapi process setjmp \
        shellapi stdarg stddef stdint stdio stdlib string sys/stat sys/types time wchar windows; do
        {
            echo '#pragma clang system_header'
            printf '#pragma push_macro("%s")\n' "${swapped[@]}"
            printf '#undef %s\n' "${swapped[@]}"
            printf '#define %s 12\n' "${mingw[@]}"
            echo "#include_next <$header.h>"
            printf '#pragma pop_macro("%s")\n' "${swapped[@]}"
        } >"$headers/$header.h"
    done
    for header in dirent libgen pthread stdatomic strings sys/time unistd; do
        echo '#error MSVC lacks this header' >"$headers/$header.h"
    done
}

# compiles STATUS CODE
compiles() {
    printf '#include <stddef.h>\n#include <sys/stat.h>\n%s\n' "$2" >one.c
    expect "$1" clang --driver-mode=cl --target=x86_64-pc-windows-msvc /std:c11 /Zs "${flags[@]}" one.c
}

test_what_msvc_lacks_is_refused() {
    compiles 0 'int f(int n) { return n & _S_IFREG; }'
    compiles 1 'int f(int n) { return S_ISREG(n); }'
    compiles 1 'int f(int n) { int a[n]; return a[0] = 1; }'
    compiles 1 'int f(int n) { return ({ n; }); }'
    compiles 1 'max_align_t a;'
    compiles 1 '_Atomic int a;'
    compiles 1 '__attribute__((weak)) int a;'
    compiles 1 '#include <unistd.h>'
}

# There is no Microsoft runtime to link, so that and the libraries are those of the SDK's build.
test_the_library_and_the_tool_compile_and_run() {
    local objects libraries plugin
    ln -s "$(command -v clang)" clang-cl
    expect 0 cmake -G Ninja -S "$top_srcdir" -B . -DCMAKE_SYSTEM_NAME=Windows \
        -DCMAKE_C_COMPILER="$PWD/clang-cl" -DCMAKE_C_FLAGS="--target=x86_64-pc-windows-msvc ${flags[*]}" \
        -DCMAKE_AR="$(command -v llvm-lib)" -DCMAKE_RC_COMPILER=llvm-rc \
        -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY -DCMAKE_BUILD_TYPE=None \
        -DKEEPSAKE_SYSTEM_LIBRARIES=OFF -DKEEPSAKE_SOURCES="$sources"
    mapfile -t objects < <(ninja -t targets all | grep -oE "^CMakeFiles/$ours.*\.obj")
    # A game's build hides our warnings with /w, which this takes away.
    CCC_OVERRIDE_OPTIONS='# x/w' expect 0 ninja -k0 -j"${jobs:?}" "${objects[@]}"

    mapfile -t libraries < <(find "$work/../windows-x86_64/CMakeFiles" -path '*/keepsake-*.obj' |
        grep -vE "$ours|keepsake-shared")
    echo 'int _fltused;' >marker.c # Every object that uses floats refers to this.
    expect 0 zig cc -target x86_64-windows-gnu -o keepsake.exe marker.c "${objects[@]}" \
        "${libraries[@]}" -ladvapi32 -lntdll -lshell32
    for plugin in backend/win32 backend/lmdb codec/cbor; do
        expect 0 wine keepsake.exe test-plugin "${plugin%/*}" "${plugin#*/}"
        holds "$out" ' passed, 0 failed'
    done
}

write_headers
run_tests msvc
