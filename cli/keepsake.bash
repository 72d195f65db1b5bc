# shellcheck shell=bash
# Bash completion for keepsake.

# Offer those of these words that begin with what has been typed. None of them is ever expanded.
_keepsake_offer() {
    local word
    for word; do
        if [[ $word == "${COMP_WORDS[COMP_CWORD]}"* ]]; then COMPREPLY+=("$word"); fi
    done
}

_keepsake_offer_lines() {
    local lines
    mapfile -t lines
    _keepsake_offer "${lines[@]}"
}

_keepsake_offer_flags() {
    _keepsake_offer --manifest --define --define-file --functions --json --help --version
    case $1 in
    set) _keepsake_offer --as --mend --unset ;;
    unset) _keepsake_offer --mend ;;
    salvage) _keepsake_offer --unset ;;
    history) _keepsake_offer --purge ;;
    save) _keepsake_offer --summary ;;
    list) _keepsake_offer --load --newest --removed ;;
    erase | profiles) _keepsake_offer --yes --dry-run ;;
    import) _keepsake_offer --stored ;;
    export) _keepsake_offer --stored --bare ;;
    show | diff) _keepsake_offer --plain ;;
    copy) _keepsake_offer --stores ;;
    migrate | merge) _keepsake_offer --dry-run ;;
    check) _keepsake_offer --strict --stored ;;
    test-plugin) _keepsake_offer --timeout ;;
    esac
}

# With nothing offered, the shell completes a file's name.
_keepsake() {
    local tool=${COMP_WORDS[0]} args=() manifest=() i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        -m | --manifest) manifest=(-m "${COMP_WORDS[++i]}") ;;
        -D | --define | --define-file | --functions | --as | --unset | --summary | --timeout | =)
            i=$((i + 1))
            ;;
        -[-a-zA-Z]*) ;;
        *) args+=("${COMP_WORDS[i]}") ;;
        esac
    done

    if ((i > COMP_CWORD)); then
        if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --as ]]; then
            _keepsake_offer bool i64 u64 f64 text bytes
        fi
        return 0
    elif [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        _keepsake_offer_flags "${args[0]-}"
        return 0
    fi

    case ${#args[@]}:${args[0]-} in
    0: | 1:help)
        _keepsake_offer get set unset "do" view save list latest label move profiles erase \
            remove history pin unpin restore reset salvage import export \
            copy conflicts resolve merge show diff migrate check init plugins test-plugin
        ;;
    1:profiles) _keepsake_offer add switch rename erase ;;
    2:resolve) _keepsake_offer keep take merge ;;
    1:test-plugin) _keepsake_offer backend filter codec schema ;;
    2:test-plugin)
        _keepsake_offer_lines < <("$tool" plugins 2>/dev/null |
            awk -F '[ :]' -v kind="${args[1]}" '$1 == kind { print $2 }')
        ;;
    1:show | 1:init | 1:plugins) ;;
    1:* | 2:copy | 2:move | 2:diff | *:migrate)
        _keepsake_offer_lines < <("$tool" "${manifest[@]}" list 2>/dev/null | cut -d ' ' -f 1)
        ;;
    esac
}

complete -o default -F _keepsake keepsake
