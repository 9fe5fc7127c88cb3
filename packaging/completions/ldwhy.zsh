#compdef ldwhy
# Commands, options and their choices come from `ldwhy --help`, so they are never out of date.

local dashes=${words[(i)--]}
if ((dashes < CURRENT)); then
  shift $dashes words
  ((CURRENT -= dashes))
  _normal
  return
fi

local -a verbs choices
verbs=(${(f)"$(ldwhy --help | sed -n 's/^  \([a-z][a-z]*\)   *\(.*\)/\1:\2/p')"})
local verb=check previous=$words[CURRENT-1]
((CURRENT > 2)) && [[ -n ${(M)verbs:#$words[2]:*} ]] && verb=$words[2]
local help=$(ldwhy $verb --help 2>/dev/null)

if [[ $PREFIX == -* ]]; then
  compadd -- $(grep -o '^  -[^ ]*' <<<$help | grep -o -- '--[a-z-]*')
  return
fi
[[ $previous =~ '^--[a-z-]+$' ]] && choices=($(sed -n "s/^  $previous [^ {]*{\([^}]*\)}.*/\1/p" <<<$help | tr , ' '))
if (($#choices)); then
  compadd -a choices
else
  ((CURRENT == 2)) && _describe command verbs
  _files
fi
