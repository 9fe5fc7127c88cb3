# Commands, options and their choices come from `ldwhy --help`, so they are never out of date.
function __ldwhy_words
    set -l before (commandline -opc)
    contains -- -- $before; and return
    set -l verbs (ldwhy --help | string replace -rf '^  ([a-z]+)  +(.*)' '$1\t$2')
    set -l verb check
    set -q before[2]; and contains -- $before[2] (string replace -r '\t.*' '' -- $verbs); and set verb $before[2]

    if string match -q -- '-*' (commandline -ct)
        ldwhy $verb --help | string replace -rf -- '^  (?:-[a-z],)?(--[a-z-]+).*' '$1'
    else if string match -qr -- '^--[a-z-]+$' $before[-1]
        ldwhy $verb --help | string replace -rf -- "^  $before[-1] [^ {]*\{([^}]*)\}.*" '$1' | string split ,
    else if not set -q before[2]
        printf '%s\n' $verbs
    end
end

complete -c ldwhy -a '(__ldwhy_words)'
