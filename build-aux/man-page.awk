# Reshape a page of the manual for lowdown: awk -v name=NAME -v section=N -f man-page.awk PAGE.md
# A table becomes a list of definitions, which fits any terminal.

function plain_links(text,    label) {
    while (match(text, /\[[^][]+\]\([^():]+\)/)) {
        label = substr(text, RSTART + 1)
        label = substr(label, 1, index(label, "](") - 1)
        text = substr(text, 1, RSTART - 1) label substr(text, RSTART + RLENGTH)
    }
    return text
}

function split_row(row, cells) {
    sub(/^\| */, "", row)
    sub(/ *\|$/, "", row)
    return split(row, cells, / *\| /)
}

function print_definition(    cells, count, i, lead, is_labelled) {
    count = split_row($0, cells)
    print cells[1]
    lead = ": "
    for (i = 2; i <= count; i++) {
        if (cells[i] == "")
            continue
        is_labelled = columns > 2 && headings[i] != "Meaning"
        printf "%s%s%s", lead, (is_labelled ? "*" headings[i] ":* " : ""), cells[i]
        lead = "  \n"
    }
    print "\n"
}

/^```/ { in_code = !in_code }
in_code || /^```/ { print; next }
{ $0 = plain_links($0) }

/^# / { part = "summary"; next }
part == "summary" && NF { summary = summary " " $0; next }
part == "summary" && summary != "" {
    gsub(/`/, "", summary)
    print "# NAME\n\n" name " \\-" summary "\n"
    print (section == 1 ? "# SYNOPSIS" : "# DESCRIPTION")
    part = "body"
}

/^## / { print "# " toupper(substr($0, 4)); next }
/^###/ { print substr($0, 2); next }
/^\| ---/ { next }
/^\|/ && columns { print_definition(); next }
/^\|/ { columns = split_row($0, headings); next }
{ columns = 0; print }

END { print "\n# SEE ALSO\n\n**keepsake**(1), **keepsake-manifest**(5), and the manual in *" docdir "*." }
