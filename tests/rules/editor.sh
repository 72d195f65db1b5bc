#!/bin/bash
# conf/manifest.schema.json, which editors use, agrees with `keepsake check`.
# shellcheck source=tests/support/suite.sh
. "${top_srcdir:?}/tests/support/suite.sh"

need_validator() {
    python3 -c 'from jsonschema import Draft202012Validator' 2>/dev/null ||
        skip "there is no python3 with jsonschema 4"
}

# faulty MANIFEST...: print the name of each that the schema refuses.
faulty() {
    python3 -c '
import json, sys
from jsonschema import Draft202012Validator as Validator
schema, *manifests = (json.load(open(name, encoding="utf-8")) for name in sys.argv[1:])
Validator.check_schema(schema)
for name, manifest in zip(sys.argv[2:], manifests):
    if not Validator(schema).is_valid(manifest):
        print(name)' "$top_srcdir/conf/manifest.schema.json" "$@"
}

manifest_with() {
    echo '{"stores": {"disk": {"plugin": "file", "root": "."}}, "slots": {"save": {"store": "disk",
        "codec": "json", "schema": {"plugin": "rules", '"$1"'}}}}'
}

step() { echo '"version": 2, "migrations": [{"to": 2, "do": ['"$1"']}]'; }

test_the_shipped_manifests_pass() {
    need_validator
    local manifests
    mapfile -t manifests < <(grep -l '"codec":' "$top_srcdir"/{conf,examples/*}/*.json \
        "$top_srcdir"/tests/frozen/*/*/keepsake.json | grep -v 'schema.json$')
    holds "${manifests[*]}" conf/rules.json
    holds "${manifests[*]}" release-3.json
    expect 0 faulty "${manifests[@]}"
    same "$out" ""
}

test_the_whole_vocabulary_passes_both() {
    need_validator
    expect 0 keepsake -m "$top_srcdir/tests/rules/vocabulary.json" check
    expect 0 faulty "$top_srcdir/tests/rules/vocabulary.json"
    same "$out" ""
}

# shellcheck disable=SC2016 # "$ref" is JSON.
test_a_mistake_fails_both() {
    need_validator
    local list='"content": {"items": []}, "references"' rules files=()
    for rules in '"shap": {}' '"version": 0' '"version": 1, "version_at": "v"' \
        '"shape": {"minimun": 1}' '"shape": {"pattern": "a"}' '"shape": {"type": "float"}' \
        '"shape": {"oneOf": []}' '"shape": {"anyOf": [{"items": {"multipleOf": 0}}]}' \
        '"shape": {"$ref": "other.json"}' '"shape": {"uniqueItems": 1}' \
        '"version": 2, "migrations": [{"to": 2}]' \
        "$(step '{"mvoe": "/a", "to": "/b"}')" "$(step '{"move": "/a"}')" \
        "$(step '{"remove": "a"}')" "$(step '{"remove": "/a", "add": "/b", "value": 1}')" \
        "$(step '{"convert": "/a"}')" "$(step '{"convert": "/a", "round": "even"}')" \
        "$(step '{"rename_keys": "/a", "ids": {"x": null}}')" \
        "$(step '{"rename_values": "/a", "ids": {}, "if_taken": "sum"}')" \
        "$list"': [{"keys": "/a", "in": "items"}]' \
        "$list"': [{"keys": "/a", "values": "/a", "in": "items", "if_stale": "keep"}]' \
        '"sections": {"rules": {}}' '"sections": {"at": "/m", "rules": {"a": {"shape": "a.json"}}}' \
        '"sections": {"at": "/m", "rules": {"a": {"sections": {"at": "/n"}}}}'; do
        files+=("${#files[@]}.json")
        manifest_with "$rules" >"${files[-1]}"
        expect 2 keepsake -m "${files[-1]}" check
    done
    manifest_with '"shape": true' >sound.json
    expect 0 keepsake -m sound.json check
    expect 0 faulty "${files[@]}" sound.json
    same "${out//$'\n'/ }" "${files[*]}"
}

run_tests 'rules: editor'
