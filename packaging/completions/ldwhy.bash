# Commands, options and their choices come from `ldwhy --help`, so they are never out of date.
_ldwhy() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} commands command=check help words
  # After `--` comes another program's command line.
  [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]] && return
  commands=$(ldwhy --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p')
  ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands" && command=${COMP_WORDS[1]}
  help=$(ldwhy "$command" --help 2>/dev/null)

  if [[ $current == -* ]]; then
    words=$(grep -o '^  -[^ ]*' <<<"$help" | grep -o -- '--[a-z-]*')
  elif [[ $previous =~ ^--[a-z-]+$ ]]; then
    words=$(sed -n "s/^  $previous [^ {]*{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
  elif ((COMP_CWORD == 1)); then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}
# Where nothing fits, file names are offered.
complete -o default -o bashdefault -F _ldwhy ldwhy
