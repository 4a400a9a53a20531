# Bash completion for cncc. Commands and options come from its own help.
_cncc() {
  local current=$2 previous=$3 words
  if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && $previous == help ]]; then
    words="$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p') help --help --version"
  elif [[ $previous == --dump-after ]]; then
    words='ast graph schedule tiles lower interleave block count peel hoist defer split vectorise group'
    words+=' narrow prefetch cpp cuda'
  elif [[ $previous == --place ]]; then
    words='block cyclic'
  elif [[ $previous == -I ]]; then
    compopt -o dirnames +o default 2>/dev/null
  elif [[ $current == -* ]]; then
    words=$("$1" help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^  \(-[-a-zA-Z]*\).*/\1/p')
  elif ((COMP_CWORD == 2)); then
    compopt -o filenames -o plusdirs 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -X '!*.cnc' -- "$current")
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$current")
}

complete -o default -F _cncc cncc
