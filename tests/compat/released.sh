# shellcheck shell=bash
# A release, built and installed in $released by `.ci/run released`, meets today's build.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"
# shellcheck source=tests/backends/server.sh
. "$top_srcdir/tests/backends/server.sh"

old() { "${released:?}/installed/bin/keepsake" "$@"; }

# Every file of the store but its locks, which are empty.
fingerprint() { find . -type f -size +0 ! -name '*-lock' -exec sha256sum {} + | sort; }

# write_manifest STORE: one slot for each way in which a release can encode a save.
write_manifest() {
    cat >keepsake.json <<END
{
  "stores": { "here": $1 },
  "slots": {
    "plain":  { "store": "here", "codec": "json", "history": 3 },
    "framed": { "like": "plain", "filters": ["frame"], "recover": true },
    "packed": { "like": "plain", "codec": "cbor", "filters": ["zstd", "frame"] },
    "sealed": { "like": "plain", "filters": [{ "plugin": "seal", "keys": "key" }, "frame"] },
    "pasted": { "like": "plain", "filters": ["zstd", "base64"] },
    "ruled":  { "like": "framed", "schema": { "plugin": "rules", "version": 2, "oldest": 2 } }
  }
}
END
}

key=(-D key=0123456789abcdef0123456789abcdef)
save() { echo "{\"day\":$1,\"id\":18446744073709551615,\"name\":\"Zoë\",\"\$version\":2}"; }

# opens_whole STORE: the save and all its history, and then a player who goes back to the release.
opens_whole() {
    local slot day entries entry
    write_manifest "$1"
    for slot in plain framed packed sealed pasted ruled; do
        for day in 1 2 3; do old "${key[@]}" set $slot '' "$(save $day)"; done
        old "${key[@]}" remove $slot
        old "${key[@]}" set $slot '' "$(save 4)"
        expect 0 keepsake "${key[@]}" --json get $slot
        same "$out$errors" "$(save 4)"

        mapfile -t entries < <(old "${key[@]}" history $slot | cut -d' ' -f1)
        same "${#entries[@]}" 3
        day=3
        for entry in "${entries[@]}"; do
            expect 0 keepsake "${key[@]}" restore $slot "$entry"
            expect 0 keepsake "${key[@]}" --json get $slot
            same "$out" "$(save $day)"
            day=$((day - 1))
        done

        if [ $slot = sealed ]; then
            expect 1 old "${key[@]}" --json set $slot /day 5
            holds "$errors" protected
            expect 0 keepsake "${key[@]}" --json get $slot
            same "$out" "$(save 1)"
        else
            expect 0 old set $slot /day 5
            expect 0 keepsake --json get $slot
            same "$out$errors" "$(save 5)"
        fi
    done
}

test_its_files_open_whole() { opens_whole '{ "plugin": "file", "root": "saves" }'; }
test_its_lmdb_file_opens_whole() { opens_whole '{ "plugin": "lmdb", "path": "saves.lmdb" }'; }

test_its_postgres_table_opens_whole() {
    start_postgres || skip "there is no PostgreSQL server"
    opens_whole '{ "plugin": "postgres" }'
}

test_it_reads_each_later_sample_or_refuses_it_unharmed() {
    local sample slot defines before read=0 refused=0
    for sample in "$top_srcdir"/tests/frozen/*/*/expected.json; do
        [ ! -e "$released/${sample#"$top_srcdir"}" ] || continue
        rm -rf sample && cp -R "${sample%/*}" sample && cd sample
        # Without these keys the release takes the manifest, and so meets the stored bytes.
        jq 'del(.profiles, .slots[].rotate, (.slots[].schema | objects).merge)' \
            "${sample%/*}/keepsake.json" >keepsake.json
        mapfile -t defines < <(jq -r '.provide // {} | to_entries[] | "-D\(.key)=\(.value)"' expected.json)
        for slot in $(jq -r '.slots | map_values(.value // empty) | keys[]' expected.json); do
            if out=$(old "${defines[@]}" --json get "$slot" 2>/dev/null); then
                same "$out" "$(keepsake "${defines[@]}" --json get "$slot" 2>/dev/null)"
                read=$((read + 1))
            else
                before=$(fingerprint)
                ! old "${defines[@]}" set "$slot" '' '{}' 2>/dev/null || fail "$sample: wrote $slot"
                same "$(fingerprint)" "$before"
                refused=$((refused + 1))
            fi
        done
        cd ..
    done
    echo "    $read saves read, $refused refused"
    [ $((read + refused)) != 0 ] || skip "no stored form is newer than this release"
}

test_its_manual_holds_for_todays_library_and_tool() {
    local page
    for page in README.md docs/tutorial.md; do
        mkdir "${page##*/}" && cd "${page##*/}"
        # What the tool prints without --json may change, as its list of history has.
        # shellcheck disable=SC2016 # The dollar is the page's prompt.
        sed '/^\$ keepsake history/,/^```/{/^```/!d}' "$released/$page" >page.md
        PKG_CONFIG_PATH=$top_builddir python3 "$released/tests/docs/follow.py" page.md
        cd ..
    done
}

# The release's own suites of its tool, examples and plugins, with no binary of them rebuilt.
test_its_programs_and_plugins_run_on_todays_library() {
    local suites=(tests/{adventure/test-{example,tool},fxsv/test-{examples,tool},quiz/test-tool}.sh
        tests/rules/{releases,tool}.sh)
    cp "$top_builddir/.libs/libkeepsake.so" "$released/build/.libs/libkeepsake.so"
    make -s -C "$released/build" check-TESTS check_PROGRAMS= check_LTLIBRARIES= \
        TESTS="${suites[*]}" VERBOSE=1
    cmp "$top_builddir/.libs/libkeepsake.so" "$released/build/.libs/libkeepsake.so"
}

test_its_plugins_keep_todays_contracts() {
    local module name
    for module in "$released"/installed/lib/keepsake-1/*.so; do
        name=$(basename "$module" .so)
        case $name in
        # These need a server, a key or a game's own data.
        backend-postgres | filter-seal | codec-adventure | schema-ferravex) continue ;;
        esac
        expect 0 keepsake test-plugin "${name%-*}" "$module"
    done
}

run_tests released
