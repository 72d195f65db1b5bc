# shellcheck shell=bash
# The code and commands that the manual shows work as shown, and its links lead somewhere.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

follow() {
    command -v python3 >/dev/null || skip "there is no python3"
    # Compile as the library was compiled, which may be with a sanitizer.
    # shellcheck disable=SC2086,SC2317 # One word per flag; called by the page.
    cc() { $CC $CFLAGS -Wall -Wextra -Wno-unused-parameter -Werror "$@"; }
    # shellcheck disable=SC2086,SC2317
    c++() { command c++ $CFLAGS -O0 -Wall -Wextra -Werror "$@"; }
    export -f cc c++
    PKG_CONFIG_PATH=$top_builddir python3 "$top_srcdir/tests/docs/follow.py" "$top_srcdir/$1"
}

test_the_readme() { follow README.md; }
test_the_tutorial() { follow docs/tutorial.md; }
test_the_save_menu() { follow docs/menu.md; }
test_cloud_saves() { follow docs/cloud.md; }
test_merging() { follow docs/merging.md; }
test_saving_structs() { follow docs/structs.md; }

test_the_command_line() {
    need_shared_library
    follow docs/command-line.md
}

test_mending_a_save() {
    need_plugin filter seal
    follow docs/support.md
}

test_cxx() {
    command -v c++ >/dev/null || skip "there is no C++ compiler"
    follow docs/cpp.md
}

test_every_link_leads_to_a_file() {
    local page link
    for page in "$top_srcdir"/{README.md,docs/*.md,docs/plugins/*.md}; do
        while read -r link; do
            [ -e "$(dirname "$page")/$link" ] || fail "$page links to $link"
        done < <(grep -oE '\]\([^):#]+' "$page" | cut -c3-)
    done
}

run_tests manual
