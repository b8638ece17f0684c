# Checks that includes run one way. Give it the C files, by their paths from the root.

# The part of the tree that a path lies in: "kernel", "actors/math", "directors/de" ...
function part(path,    names) {
    split(path, names, "/")
    return names[1] == "actors" || names[1] == "directors" ? names[1] "/" names[2] : names[1]
}

function allowed(from, to,    is_neighbour) {
    is_neighbour = to ~ /\.h$/
    if (from == to || is_neighbour || from == "tests") return 1
    if (from == "api" || from == "fmi") return to !~ /^(cli|fmi|tests)$/
    if (from ~ /^(cli|examples|bench|python)$/) return to == "epicycle"
    if (from == "include") return 0
    if (from ~ /^directors\/(sr|continuous)$/ && to == "directors/fixed_point") return 1
    if (from == "directors/qss" && to == "directors/de") return 1
    return to == "kernel"
}

function folder(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

# Within the kernel: headers that are one folder's own, and the tape, which knows nothing of models.
function is_open(header, file) {
    if (header ~ /^kernel\/.*\/(stages|netlist|loader|internal)\.h$/)
        return folder(header) == folder(file) || part(file) == "tests"
    return folder(file) != "kernel/tape" || header ~ /^kernel\/(tape|base)\//
}

/^ *# *include *("|<(actors|api|cli|directors|epicycle|include|kernel|output|tests)\/)/ {
    split($0, pieces, /["<>]/)
    if (pieces[2] ~ /\.\./ || !allowed(part(FILENAME), part(pieces[2])) ||
        !is_open(pieces[2], FILENAME)) {
        print FILENAME ":" FNR ": error: " folder(FILENAME) " may not include " pieces[2]
        failed = 1
    }
}

END { exit failed }
